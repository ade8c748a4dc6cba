package build

import (
	"slices"
	"strings"

	"sparklift/build/internal/traced"
	"sparklift/internal/lazy"
)

// The sbt and Gradle that run on Java 17 refuse repositories without TLS.

// hostsWithTLS serve the same repositories under https.
const hostsWithTLS = "repo1.maven.org repo.maven.apache.org repository.apache.org oss.sonatype.org repo.typesafe.com repo.scala-sbt.org " +
	"repository.cloudera.com repo.hortonworks.com packages.confluent.io repo.spring.io jitpack.io plugins.gradle.org"

var (
	plainAddress = lazy.Regexp(`(http)://([\w.:-]*)`)
	// aboutTheProject finds the lines whose addresses are only published.
	aboutTheProject = lazy.Regexp(`(?i)licen[sc]e|homepage|scmInfo|developer`)
)

// plainRepositories returns the scheme of each address that may be a repository's, and whether https is known to work for all.
func (b *Build) plainRepositories() (schemes []traced.Place, allHaveTLS bool) {
	allHaveTLS = true
	for _, file := range b.files {
		for line := range lines(file) {
			for _, match := range plainAddress().FindAllStringSubmatchIndex(line.Source(), -1) {
				if scheme := submatch(line, match, 1); !isInert(file, scheme.Start) && !aboutTheProject().MatchString(line.Source()) {
					schemes = append(schemes, scheme)
					allHaveTLS = allHaveTLS && slices.Contains(strings.Fields(hostsWithTLS), submatch(line, match, 2).Source())
				}
			}
		}
	}
	return schemes, allHaveTLS
}

func (b *Build) needsPlainHTTP() bool {
	_, allHaveTLS := b.plainRepositories()
	return !allHaveTLS
}

func (b *bump) secureRepositories() {
	schemes, _ := b.plainRepositories()
	for _, scheme := range schemes {
		b.changes = append(b.changes, Change{"Repositories", "http", "https"})
		scheme.Replace("https")
	}
}
