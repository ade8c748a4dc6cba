package jarmap

import (
	"context"
	"errors"
	"strings"

	"sparklift/internal/lazy"
)

// listingLine is a file in the output of `hadoop fs -ls`. Object stores leave the owner and the group empty.
var listingLine = lazy.Regexp(`^-\S{9,10} .*?(\d+ \d{4}-\d\d-\d\d \d\d:\d\d) (.+)$`)

func (r *Remote) listWithHadoop(ctx context.Context, names []location) (files []listed, err error) {
	if r.Hadoop == nil {
		return nil, errors.New("that needs the Hadoop client of an installation under [spark.new]")
	}
	stdout, stderr, err := r.Hadoop(ctx, append([]string{"-ls", "-d"}, urls(names)...)...)
	// It exits with 1 for a name that does not exist, as for any other failure.
	if err != nil {
		missing, other := complaints(stderr)
		if other != "" || !missing {
			return nil, failure(other, err)
		}
	}
	for line := range strings.Lines(stdout) {
		if parts := listingLine().FindStringSubmatch(strings.TrimSpace(line)); parts != nil {
			files = append(files, listed{Path: parseLocation(parts[2]).path, Stamp: parts[1]})
		}
	}
	return files, nil
}

func (r *Remote) getWithHadoop(ctx context.Context, names []location, dir string) error {
	if len(names) == 0 {
		return nil
	}
	_, stderr, err := r.Hadoop(ctx, append(append([]string{"-get"}, urls(names)...), "file://"+dir)...)
	if err != nil {
		_, other := complaints(stderr)
		return failure(other, err)
	}
	return nil
}

func urls(names []location) (texts []string) {
	for _, l := range names {
		texts = append(texts, l.withoutAlias())
	}
	return distinct(texts...)
}

// complaints tells the client's reports of missing files from its first report of anything else. Its log is neither.
func complaints(stderr string) (missing bool, other string) {
	lines := strings.Split(stderr, "\n")
	for i, line := range lines {
		command, complaint, _ := strings.Cut(strings.TrimPrefix(line, "-"), ": ")
		switch {
		case command != "ls" && command != "get" && command != "Error" && !strings.HasPrefix(line, "Exception in thread"):
		case strings.HasSuffix(complaint, "': No such file or directory"):
			missing = true
		case complaint == "Fatal internal error" && i+1 < len(lines):
			return missing, lines[i+1]
		default:
			return missing, line
		}
	}
	return missing, ""
}

func failure(complaint string, exit error) error {
	if complaint == "" {
		return exit
	}
	return errors.New(complaint)
}
