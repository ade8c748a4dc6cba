// Package upgrade checks, fixes and upgrades one project.
package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sparklift/build"
	"sparklift/hook"
	"sparklift/internal/config"
	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules"
	"sparklift/internal/source"
	"sparklift/internal/spark"
)

// Selection is what a run asks for beyond the configuration.
type Selection struct {
	// Migration may leave From zero, for the build to supply.
	Migration      spark.Migration
	Select, Ignore []string
}

// Project is a folder of code with its build, ready to be checked.
type Project struct {
	Dir     string
	Checker *lint.Checker
	Walker  source.Walker
}

// Open reads what the configuration and the build say about the code in dir.
func Open(dir string, cfg *config.Config, selection Selection) (*Project, error) {
	if _, err := rules.Choose(nil, cfg.Check.Ignore); err != nil {
		return nil, fmt.Errorf("%s: [check] ignore: %w", cfg.Path, err)
	}
	chosen, err := rules.Choose(selection.Select, slices.Concat(cfg.Check.Ignore, selection.Ignore))
	if err != nil {
		return nil, err
	}
	exclude, err := source.NewGlobs(cfg.Dir(), cfg.Check.Exclude)
	if err != nil {
		return nil, fmt.Errorf("%s: [check] exclude: %w", cfg.Path, err)
	}
	migration := selection.Migration
	if migration.From.IsZero() {
		migration.From = cmp.Or(build.SparkVersion(dir), spark.DefaultMigration().From)
	}
	return &Project{
		Dir:     dir,
		Checker: &lint.Checker{Rules: chosen, Migration: migration},
		Walker:  source.Walker{Exclude: exclude, Want: source.IsSource},
	}, nil
}

// Check reports on the files at or below paths.
func (p *Project) Check(ctx context.Context, paths []string) (lint.Result, error) {
	return p.Checker.CheckFiles(ctx, p.Walker.Walk(paths...))
}

// Fix plans the fixes for the files at or below paths, and returns what is left.
func (p *Project) Fix(ctx context.Context, paths []string, policy lint.Policy, plan *edit.Plan) (lint.Result, error) {
	return p.Checker.FixFiles(ctx, p.Walker.Walk(paths...), policy, plan)
}

// Gate returns the commit gate for the project's repository.
func (p *Project) Gate(repository *hook.Repository) hook.Gate {
	return hook.Gate{Repository: repository, Checker: p.Checker, Walker: p.Walker}
}

// Upgrade plans the whole move, code and build, and returns what is left.
func (p *Project) Upgrade(ctx context.Context, policy lint.Policy, plan *edit.Plan) (lint.Result, error) {
	policy.DropOld = true
	left, err := p.Fix(ctx, []string{p.Dir}, policy, plan)
	if err != nil {
		return left, err
	}
	bumped, err := build.Bump(p.Dir, p.Checker.Migration, plan)
	left.Add(bumped)
	left.Sort()
	return left, err
}
