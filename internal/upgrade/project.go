// Package upgrade checks, fixes and upgrades one project.
package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sparklift/build"
	"sparklift/hook"
	"sparklift/internal/config"
	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/project"
	"sparklift/internal/rules"
	"sparklift/internal/source"
	"sparklift/internal/spark"
)

// Selection is what a run asks for beyond the configuration.
type Selection struct {
	// Migration may leave From zero, for the build to supply.
	Migration      spark.Migration
	Select, Ignore []string
	// JarSuffix is added to the names of the project's artifacts by a bump.
	JarSuffix string
	// KeepOld has an upgrade leave code and a build that serve both Sparks.
	KeepOld bool
}

// Project is a folder of code with its build, ready to be checked.
type Project struct {
	Dir     string
	Checker *lint.Checker
	Walker  source.Walker

	selection Selection
	modules   *project.Modules
	// oldJavaHome is that of the old Spark, if one is configured.
	oldJavaHome string
}

// Open reads what the configuration and the nearest build say about the code in dir. Its work does not grow with the project.
func Open(dir string, cfg *config.Config, selection Selection) (*Project, error) {
	spaceOutCollections()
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
	engines, err := enginesOf(cfg)
	if err != nil {
		return nil, err
	}
	if err := build.CheckJarSuffix(selection.JarSuffix); err != nil {
		return nil, err
	}
	migration := spark.Migration{From: spark.DefaultMigration().From, To: selection.Migration.To, Platform: selection.Migration.Platform}
	p := &Project{
		Dir:       dir,
		Checker:   &lint.Checker{Rules: chosen, Engines: engines, Migration: migration, Project: lint.Project{IsBuildFile: build.IsBuildFile}},
		Walker:    source.Walker{Exclude: exclude, Want: source.IsSource},
		selection: selection, oldJavaHome: cfg.Spark.Old.JavaHome,
	}
	if python := cmp.Or(cfg.Spark.New.Python, cfg.Spark.New.Env["PYSPARK_PYTHON"]); python != "" {
		p.Checker.Project.Installed = sync.OnceValue(func() map[string]spark.Version { return project.InstalledWith(python) })
	}
	p.learnFrom(build.Nearest(dir), nil)
	return p, nil
}

func enginesOf(cfg *config.Config) (engines lint.Engines, err error) {
	if engines.Spark, err = source.NewGlobs(cfg.Dir(), cfg.Check.SparkSQL); err != nil {
		return engines, fmt.Errorf("%s: [check] spark_sql: %w", cfg.Path, err)
	}
	if engines.Other, err = source.NewGlobs(cfg.Dir(), cfg.Check.OtherSQL); err != nil {
		return engines, fmt.Errorf("%s: [check] other_sql: %w", cfg.Path, err)
	}
	return engines, nil
}

// learnFrom takes what builds say about the code, where they say anything. They are all that lie below the walked paths.
func (p *Project) learnFrom(builds *build.Set, walked []string) {
	var known []project.Module
	if walked != nil {
		known = builds.Modules()
	}
	p.modules = project.NewModules(known, walked, build.ModulesAt)
	p.Checker.Project.ModuleOf = p.modules.Of
	if files := p.Checker.Project.Files; files != nil {
		files.SetModules(p.modules)
	}
	if p.selection.Migration.From.IsZero() {
		p.Checker.Project.Sparks = p.modules.Sparks
	}
	p.Checker.Migration.From = cmp.Or(p.selection.Migration.From, builds.Spark(), p.Checker.Migration.From)
}

// learnFromLaunchSites takes the project's Spark from where its jobs are started, if no build names one.
func (p *Project) learnFromLaunchSites(builds *build.Set) {
	if builds.Spark().IsZero() {
		oldest, _ := p.Checker.Project.SparksAt(filepath.Join(p.Dir, "file"))
		p.Checker.Migration.From = cmp.Or(oldest, p.Checker.Migration.From)
	}
}

// HasMoved reports whether the builds alone say where the code comes from, and are on the target already.
func (p *Project) HasMoved() bool {
	return p.selection.Migration.From.IsZero() && p.Checker.Migration.From.AtLeast(p.Checker.Migration.To)
}

// survey is what one walk finds.
type survey struct {
	sources    []source.Entry
	buildFiles []string
	// inside reports whether a build file lies at or below the paths that were walked, with links followed.
	inside func(path string) bool
}

func (p *Project) survey(ctx context.Context, paths []string) (s survey) {
	walker := p.Walker
	walker.Want = func(path string) bool { return build.Reads(path) || p.Walker.Want(path) }
	for entry := range walker.Walk(paths...) {
		if ctx.Err() != nil {
			break
		}
		ofBuild := entry.Err == nil && !entry.SparkCopy && build.Reads(entry.Path)
		if ofBuild && !source.InSparkCopy(entry.Path) {
			s.buildFiles = append(s.buildFiles, entry.Path)
		}
		if !ofBuild || p.Walker.Want(entry.Path) {
			s.sources = append(s.sources, entry)
		}
	}
	s.sources = source.WithoutUnrelated(s.sources)
	var languages source.Language
	for _, entry := range s.sources {
		languages |= source.LanguageOf(entry.Path)
	}
	p.Checker.Prepare(languages) // while the builds are read
	isNamed := edit.WithinAny(paths)
	s.inside = func(path string) bool {
		real := edit.RealPath(path)
		return isNamed(real) && !strings.Contains(real, "/.git/") && !p.Walker.Exclude.Match(path)
	}
	return s
}

// builds reads the builds that a walk found, as they will be once plan is applied if there is one.
func (p *Project) builds(s survey, plan *edit.Plan) *build.Set {
	options := build.Options{Dir: p.Dir, Inside: s.inside, Rules: p.Checker.Rules}
	options.HasPySpark = func(dir string) bool {
		return p.Checker.Project.Files != nil && p.Checker.Project.Files.HasPySparkIn(dir)
	}
	if plan != nil {
		options.Read = plan.Read
	}
	return build.Load(s.buildFiles, options)
}

// Check reports on the code and the builds at or below paths.
func (p *Project) Check(ctx context.Context, paths []string) (lint.Result, error) {
	s := p.survey(ctx, paths)
	p.lookAround(s, paths)
	builds := p.builds(s, nil)
	p.learnFrom(builds, paths)
	p.learnFromLaunchSites(builds)
	ofBuilds := make(chan lint.Result, 1)
	go func() { ofBuilds <- builds.Check(p.Checker.Migration.To) }()
	result, err := p.Checker.CheckFiles(ctx, slices.Values(s.sources))
	if err == nil {
		err = p.addFromDependents(ctx, s, paths, &result)
	}
	result.Add(<-ofBuilds)
	result.Sort()
	return result, err
}

// Fix plans the fixes for the code at or below paths, and returns what is left of it.
func (p *Project) Fix(ctx context.Context, paths []string, policy lint.Policy, plan *edit.Plan) (lint.Result, error) {
	s := p.survey(ctx, paths)
	p.lookAround(s, paths)
	p.learnFrom(p.builds(s, nil), paths)
	return p.Checker.FixFiles(ctx, slices.Values(s.sources), policy, plan)
}

// Gate returns the commit gate for the project's repository.
func (p *Project) Gate(repository *hook.Repository) hook.Gate {
	return hook.Gate{Repository: repository, Checker: p.Checker, Walker: p.Walker, Modules: p.modules, CheckAll: p.checkForGate}
}

// checkForGate accepts a build that is still on the old Spark, since the gate guards a project before its upgrade too.
func (p *Project) checkForGate(ctx context.Context, files []string) (lint.Result, error) {
	result, err := p.Check(ctx, files)
	result.Findings = slices.DeleteFunc(result.Findings, func(f lint.Finding) bool { return f.Rule == rules.OldBuild.ID })
	return result, err
}
