package parquet

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"sparklift/wrap/compare/data"
)

// leaf is a stored column.
type leaf struct {
	data.Type
	path                 string
	index                int
	slot, maxDef, maxRep int32
	physical             format.Type
	// width is the size of a value in bytes, or 0 where each has its own.
	width    int
	tag      data.Tag
	unsigned bool
	// nanos is the unit of a timestamp.
	nanos int64
}

// annotationOf returns the logical type, in the newer form also where the writer knew only the older.
func annotationOf(e *format.SchemaElement) format.LogicalTypeValue {
	converted, isConverted := e.ConvertedType.Get()
	if e.LogicalType.Value != nil || !isConverted {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Map, deprecated.MapKeyValue:
		return &format.MapType{}
	case deprecated.List:
		return &format.ListType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	}
	return nil
}

// describe gives the leaf the type that Spark reads it as.
func (l *leaf) describe(e *format.SchemaElement) error {
	plain := func(name string, width int, tag data.Tag) { l.Type, l.width, l.tag = data.Scalar(name), width, tag }
	switch l.physical = e.Type.V; l.physical {
	case format.Boolean:
		plain("boolean", 1, data.TagBool)
	case format.Int32:
		plain("int", 4, data.TagInt)
	case format.Int64:
		plain("bigint", 8, data.TagInt)
	case format.Int96:
		plain("timestamp", 12, data.TagTimestamp)
	case format.Float:
		plain("float", 4, data.TagFloat)
	case format.Double:
		plain("double", 8, data.TagDouble)
	case format.ByteArray:
		plain("binary", 0, data.TagBinary)
	case format.FixedLenByteArray:
		plain("binary", int(e.TypeLength.V), data.TagBinary)
	}
	if l.Name == "" || l.physical == format.FixedLenByteArray && l.width <= 0 || !l.annotate(annotationOf(e)) {
		return damaged("column %s has a type that cannot be", l.path)
	}
	return nil
}

// annotate applies a logical type, and reports whether it suits the stored one.
func (l *leaf) annotate(annotation format.LogicalTypeValue) bool {
	stored := l.Kind
	switch a := annotation.(type) {
	case nil:
	case *format.NullType:
		l.Type = data.Scalar("void")
	case *format.StringType, *format.EnumType, *format.JsonType:
		l.Type, l.tag = data.Scalar("string"), data.TagString
		return stored == data.Binary
	case *format.DateType:
		l.Type, l.tag = data.Scalar("date"), data.TagDate
		return l.physical == format.Int32
	case *format.DecimalType:
		const mostDigits = 1000
		l.Type, l.tag = data.DecimalOf(int(a.Precision), int(a.Scale)), data.TagDecimal
		return (stored == data.Int || stored == data.Binary) && a.Scale >= 0 && a.Scale <= mostDigits
	case *format.TimestampType:
		l.Type, l.tag = data.Scalar("timestamp"), data.TagTimestamp
		if l.nanos, _ = unitOf(a.Unit); !a.IsAdjustedToUTC {
			l.Type, l.tag = data.Scalar("timestamp_ntz"), data.TagLocalTimestamp
		}
		return l.physical == format.Int64 && l.nanos > 0
	case *format.TimeType:
		_, digits := unitOf(a.Unit)
		l.Type = data.Scalar(fmt.Sprintf("time(%d)", digits))
	case *format.IntType:
		bits := int(a.BitWidth)
		if l.unsigned = !a.IsSigned; l.unsigned {
			bits *= 2
		}
		if l.Type = data.Scalar(cmp.Or(map[int]string{8: "tinyint", 16: "smallint", 32: "int"}[bits], "bigint")); bits > 64 {
			l.Type, l.tag = data.DecimalOf(20, 0), data.TagDecimal
		}
		return stored == data.Int
	default:
		l.Type = data.Scalar(strings.ToLower(fmt.Sprint(a)))
	}
	return true
}

func unitOf(unit format.TimeUnit) (nanos int64, digits int) {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e6, 3
	case *format.MicroSeconds:
		return 1e3, 6
	case *format.NanoSeconds:
		return 1, 9
	}
	return 0, 0
}
