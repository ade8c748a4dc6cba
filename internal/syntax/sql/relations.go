package sql

import (
	"slices"
	"sort"
)

// Relation is what is known of a table or a view. The zero value is unknown.
type Relation struct {
	// Columns is nil unless all of them are known.
	Columns []Attribute
	// Format is the word after USING or STORED AS.
	Format string
}

// Equal reports whether two definitions agree.
func (r Relation) Equal(other Relation) bool {
	return r.Format == other.Format && slices.Equal(r.Columns, other.Columns)
}

// Tables looks up what a script does not define itself. It takes a name as written, and the database that USE has chosen.
type Tables func(name, database string) Relation

// RelationAt returns what a name means at an offset: what the script has made of it, or else the project's table.
func (s *Script) RelationAt(name string, offset int) Relation {
	if made := s.Definition(name, offset); made != nil {
		return s.RelationOf(made)
	}
	if s.Tables == nil || name == "" || s.catalog.lastChange(name, offset) != nil {
		return Relation{}
	}
	return s.Tables(name, s.databaseAt(offset))
}

// RelationOf returns what a CREATE statement makes.
func (s *Script) RelationOf(made *Statement) Relation {
	return Relation{s.TableColumns(made), made.Format()}
}

// lastChange returns the last statement about a name that ends before an offset, or nil.
func (c *catalog) lastChange(name string, offset int) *Statement {
	all := c.changes[name]
	if i := sort.Search(len(all), func(i int) bool { return all[i].End > offset }); i > 0 {
		return all[i-1]
	}
	return nil
}

// LastDatabase returns the database that the script leaves in use, or "".
func (s *Script) LastDatabase() string { return s.databaseAt(len(s.Text)) }

// databaseAt returns the database that the last USE before an offset names, or else the one that the script starts in.
func (s *Script) databaseAt(offset int) string {
	use := s.catalog.lastChange("", offset)
	if use == nil || use.Verb != "use" || use.Header.Are(1, "catalog") {
		return s.Database
	}
	at := 1
	if use.Header.IsAny(1, "database", "schema", "namespace") && len(use.Header) > 2 {
		at++
	}
	if name, next := use.Header.NameAt(at); next == len(use.Header) {
		return name
	}
	return ""
}

// Change is something that decides which columns a table or a view has.
type Change struct {
	Name TableName
	// Create is a script that defines the table. It is empty if the change leaves the columns unknown.
	Create string
	// IsTemporary marks a view for one session, and IsView one that a statement makes.
	IsTemporary, IsView bool
	// IsCertain is set if Spark or Hive is shown to make the change.
	IsCertain bool
}

// TableChanges returns what a script does to the columns of tables. isCertain says whether Spark or Hive runs a statement.
func (s *Script) TableChanges(isCertain func(*Statement) bool) (changes []Change) {
	for _, statement := range s.Statements {
		if !statement.decidesColumns() {
			continue
		}
		database := s.databaseAt(statement.Start)
		change := Change{Name: ParseTableName(statement.Name, database), IsCertain: isCertain(statement)}
		change.IsView = statement.Object == "view"
		change.IsTemporary = statement.Verb == "cache" || statement.Temporary()
		isReadable := s.Damage == nil && len(Within(s.Tags, statement.Span)) == 0
		if statement.Verb != "alter" && !change.IsTemporary && isReadable {
			if !change.IsCertain && s.hasForeignType(statement) {
				continue
			}
			if change.Create = s.Source(statement.Span); database != "" {
				change.Create = "USE " + database + ";" + change.Create
			}
		}
		changes = append(changes, change)
		if renamed, _ := statement.Rest.NameAt(2); statement.Rest.Are(0, "rename", "to") {
			changes = append(changes, Change{Name: ParseTableName(renamed, database)})
		}
	}
	return changes
}

func (s *Statement) decidesColumns() bool {
	switch {
	case s.Name == "" || s.Object != "table" && s.Object != "view":
		return false
	case s.Verb == "alter":
		return !s.keepsColumns()
	case s.Verb == "cache":
		return s.Query != nil
	}
	return s.Creates(s.Object)
}

// keepsColumns knows the forms of ALTER that are about partitions, properties or places.
func (s *Statement) keepsColumns() bool {
	isAboutPartition := s.Rest.Has("partition") && !s.Rest.Has("change")
	return isAboutPartition || s.Rest.Has("tblproperties") || s.Rest.Are(0, "set", "location") || s.Rest.IsAny(0, "recover", "owner")
}

// hasForeignType reports whether a CREATE gives a column a type that shows another database.
func (s *Script) hasForeignType(made *Statement) bool {
	for column := range made.Rest.Inside(0).Entries() {
		if column.IsAny(1, "text", "serial", "datetime", "uuid", "number", "json", "blob", "clob", "money", "int4", "int8", "int64") {
			return true
		}
	}
	return false
}

// DefinedBy returns the table that a Change's Create makes.
func DefinedBy(create string, tables Tables) Relation {
	script, err := Parse(create, Options{})
	if err != nil {
		return Relation{}
	}
	script.Tables = tables
	return script.RelationOf(script.Statements[len(script.Statements)-1])
}

// ShowsHiveOrSpark reports whether tokens hold syntax of either, whose tables Spark reads alike.
func ShowsHiveOrSpark(ts Tokens) bool {
	for i := range ts {
		if ts.Are(i, "with", "(", "'connector'") {
			return false // Flink's
		}
	}
	for i := range ts {
		if showsHiveOrSpark(ts, i) || ts.Are(i, "partitioned", "by", "(") || ts.Are(i, "row", "format") {
			return true
		}
	}
	return ShowsSpark(ts)
}
