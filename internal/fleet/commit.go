package fleet

import (
	"crypto/sha256"
	"fmt"
	"net/mail"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// sealTrailer ends the fleet's commits with a checksum of their content. That tells them from
// a person's without any stored state: adding to, amending or rebasing the branch breaks it.
const sealTrailer = "Sparklift-Seal: "

func sealed(commit *object.Commit, text string) string {
	sum := sha256.Sum256(fmt.Appendln(nil, commit.TreeHash, commit.ParentHashes, text))
	return fmt.Sprintf("%s%s%x\n", text, sealTrailer, sum[:16])
}

func isSealed(commit *object.Commit) bool {
	at := strings.LastIndex(commit.Message, sealTrailer)
	return at >= 0 && commit.Message == sealed(commit, commit.Message[:at])
}

// commitFiles makes a sealed commit of the changed paths, which no branch points to yet.
func commitFiles(repository *git.Repository, paths []string, message string, author *mail.Address) (*object.Commit, error) {
	tree, err := repository.Worktree()
	if err != nil {
		return nil, err
	}
	head, err := repository.Head()
	if err != nil {
		return nil, err
	}
	// Detached, so that the clone's base stays where the server's is.
	if err := repository.Storer.SetReference(plumbing.NewHashReference(plumbing.HEAD, head.Hash())); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := tree.AddWithOptions(&git.AddOptions{Path: filepath.FromSlash(path), SkipStatus: true}); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	hash, err := tree.Commit(message, &git.CommitOptions{Author: &object.Signature{Name: author.Name, Email: author.Address, When: time.Now()}})
	if err != nil {
		return nil, err
	}
	commit, err := repository.CommitObject(hash)
	if err != nil {
		return nil, err
	}
	commit.Message = sealed(commit, message+"\n")
	encoded := repository.Storer.NewEncodedObject()
	if err := commit.Encode(encoded); err != nil {
		return nil, err
	}
	commit.Hash, err = repository.Storer.SetEncodedObject(encoded)
	return commit, err
}

// switchTo points a branch, and HEAD, at a commit whose files are already checked out.
func switchTo(repository *git.Repository, branch string, commit plumbing.Hash) error {
	name := plumbing.NewBranchReferenceName(branch)
	if err := repository.Storer.SetReference(plumbing.NewHashReference(name, commit)); err != nil {
		return err
	}
	return repository.Storer.SetReference(plumbing.NewSymbolicReference(plumbing.HEAD, name))
}

// holdsWork reports whether a person has committed to the branch in the clone at dir, and not pushed that to tip.
func holdsWork(dir, branch string, tip plumbing.Hash) bool {
	repository, err := git.PlainOpen(dir)
	if err != nil {
		return false // none yet, or one that was cut short
	}
	reference, err := repository.Reference(plumbing.NewBranchReferenceName(branch), true)
	if err != nil || reference.Hash() == tip {
		return false
	}
	commit, err := repository.CommitObject(reference.Hash())
	return err != nil || !isSealed(commit)
}
