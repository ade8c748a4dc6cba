package compare

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// Run compares the pairs. It fails only on bad options: what cannot be compared is inconclusive, with the reason.
func Run(ctx context.Context, pairs []Pair, options Options) (*Report, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	var outputs []Output
	for _, pair := range pairs {
		o := Output{Name: pair.Name, Old: pair.Old.Path, New: pair.New.Path, Engine: Builtin, Rows: &Rows{}, Verdict: Same, Reason: "the rows are equal"}
		counts := map[string]int64{}
		err := errors.Join(ctx.Err(),
			eachRow(pair.Old, func(row string) { counts[row]++; o.Rows.Old++ }),
			eachRow(pair.New, func(row string) { counts[row]--; o.Rows.New++ }))
		for _, n := range counts {
			o.Rows.OnlyOld, o.Rows.OnlyNew = o.Rows.OnlyOld+max(n, 0), o.Rows.OnlyNew+max(-n, 0)
		}
		o.Rows.Equal = o.Rows.Old - o.Rows.OnlyOld
		if err != nil {
			o.Verdict, o.Reason, o.Rows = Inconclusive, err.Error(), nil
		} else if o.Rows.OnlyOld+o.Rows.OnlyNew > 0 {
			o.Verdict, o.Reason = Different, "rows differ"
		}
		outputs = append(outputs, o)
	}
	return NewReport(outputs...), nil
}

func eachRow(s Source, visit func(string)) error {
	files := s.Files
	if files == nil {
		if err := filepath.WalkDir(s.Path, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files = append(files, File{Path: path})
			}
			return err
		}); err != nil {
			return err
		}
	}
	read := 0
	for _, file := range files {
		if strings.ContainsAny(filepath.Base(file.Path)[:1], "._") {
			continue
		}
		read++
		if file.Base == "" {
			file.Base = s.Path
		}
		prefix := file.Partition + strings.TrimPrefix(filepath.Dir(file.Path)+"/", filepath.Clean(file.Base)+"/")
		content, err := os.ReadFile(strings.TrimPrefix(file.Path, "file:"))
		if err != nil {
			return err
		}
		if !strings.HasPrefix(string(content), "PAR1") {
			for line := range strings.Lines(string(content)) {
				visit(prefix + line)
			}
			continue
		}
		f, err := parquet.OpenFile(strings.NewReader(string(content)), int64(len(content)))
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		reader, rows := parquet.NewGenericReader[any](f), make([]parquet.Row, 1)
		for err == nil {
			var n int
			if n, err = reader.ReadRows(rows); n == 1 {
				row := fmt.Sprint(prefix, f.Schema().Columns())
				for _, v := range rows[0] {
					row += fmt.Sprintf("%d %d %x;", v.RepetitionLevel(), v.DefinitionLevel(), v.Bytes())
				}
				visit(row)
			}
		}
		if !errors.Is(err, io.EOF) {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	if read == 0 {
		return fmt.Errorf("%s holds no data files", s.Path)
	}
	return nil
}
