// Package launch holds the rules about how a job is started: its settings, its master and its packages.
package launch

import "sparklift/internal/lint"

// All returns the package's rules.
func All() []*lint.Rule {
	return []*lint.Rule{
		changedSetting,
		deprecatedSetting,
		javaOption,
		log4jConfig,
		log4jXML,
		metastoreVersion,
		oldPackage,
		OldPlatform,
		removedMaster,
		removedSetting,
		s3Connector,
		StaleVersion,
		startupSetting,
	}
}
