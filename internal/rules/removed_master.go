package rules

import (
	"fmt"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/source"
)

var removedMaster = &lint.Rule{
	ID: "removed-master", Severity: lint.Error, Languages: settingLanguages,
	Summary: "A master URL that the new Spark refuses",
	Doc: "Spark 3.0 dropped `yarn-client` and `yarn-cluster`. They become the master `yarn` and a deploy mode, which both Sparks take. " +
		"In a properties file the mode is then a default of its own, so a command that overrides the master must name its mode too. " +
		"Spark 4.0 dropped Mesos, so those jobs must move to YARN, Kubernetes or a standalone cluster.",
	Words: lint.Words("yarn client", "yarn cluster", "yarn master", "yarn setMaster", "mesos"),
	Run: func(p *lint.Pass) {
		settings := settingsIn(p)
		others := byKey(settings)
		for _, s := range settings {
			if s.key == masterKey && s.computed && strings.HasPrefix(s.value, "yarn-") {
				p.Report(lint.Finding{
					Span: s.valueAt, Severity: s.severity(lint.Error), Message: "the masters yarn-client and yarn-cluster were removed in Spark 3.0",
					Remedy: "Use the master yarn, and pass the rest as the deploy mode.",
				})
			}
			retired, refused := p.RetiredMaster(s.value)
			if s.key != masterKey || !refused {
				continue
			}
			f := lint.Finding{
				Span: s.valueAt, Severity: s.severity(lint.Error), Message: fmt.Sprintf("the master %s was removed in Spark %s", retired.Name, retired.Since),
				Remedy: "Run the job on YARN, Kubernetes or a standalone cluster.",
			}
			if retired.Master != "" {
				f.Remedy = fmt.Sprintf("Use the master %s with the deploy mode %s.", retired.Master, retired.DeployMode)
				f.Fix = &lint.Fix{Safe: !s.assumed, RunsOnOld: true, Edits: []edit.Edit{s.replaceValue(retired.Master)}}
				mode, hasMode := others[groupedKey{s.group, deployModeKey}]
				switch {
				case hasMode && (mode.value == retired.DeployMode || mode.computed):
					f.Fix.Safe = f.Fix.Safe && !mode.computed
				case hasMode && s.group > 0:
					f.Fix, f.Remedy = nil, f.Remedy+" The command names another deploy mode too."
				case hasMode:
					f.Fix.Safe = false
				case s.addDeployMode != nil:
					f.Fix.Edits = append(f.Fix.Edits, s.addDeployMode(retired.DeployMode))
				case retired.DeployMode == "cluster" && (s.group > 0 || !p.Language.In(source.Code)):
					// Client is the default, and a program's own master cannot choose where it already runs.
					f.Fix = nil
				}
			}
			p.Report(f)
		}
	},
}
