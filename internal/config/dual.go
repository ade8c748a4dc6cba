package config

// Dual is the [dual] table.
type Dual struct {
	Staging       string   `toml:"staging"`
	Timeout       Duration `toml:"timeout"`
	IgnoreColumns []string `toml:"ignore_columns"`
}
