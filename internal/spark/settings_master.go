package spark

import "strings"

// RetiredMaster is a master URL that a release refuses.
type RetiredMaster struct {
	// Name is the URL without its host.
	Name  string
	Since Version
	// Master and DeployMode say the same to the old and the new Spark. They are empty if nothing does.
	Master, DeployMode string
}

// RetiredMaster returns what became of a master URL, if the target refuses it.
func (m Migration) RetiredMaster(master string) (RetiredMaster, bool) {
	var retired RetiredMaster
	switch {
	case master == "yarn-client" || master == "yarn-cluster":
		retired = RetiredMaster{Name: master, Since: V(3, 0), Master: "yarn", DeployMode: strings.TrimPrefix(master, "yarn-")}
	case strings.HasPrefix(master, "mesos://"):
		retired = RetiredMaster{Name: "mesos://", Since: V(4, 0)}
	default:
		return retired, false
	}
	return retired, m.Breaks(retired.Since)
}
