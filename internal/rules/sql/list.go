package sqlrules

func list() []*rule {
	return []*rule{
		&unreadableSQL, &otherEngine,
		&monthEnd, &dateWithTime, &daylightSaving, &intervalLiteral, &intervalText,
		&ancientDate, &ancientWrite, &invalidDate, &farYear, &timeZone, &literalZone,
		&extractSecond, &clockPrecision, &truncUnit, &datetimeComparison, &datetimePattern, &datetimeParsing,
		&stringCast, &complexToString,
		&exponentLiteral, &roundType, &integerArgument, &divOperand, &unaryPlus, &strictMath, &randomSeed, &floatIdentity,
		&decimalSum, &printedDecimal,
		&singleRowStatistics, &groupingID, &countArguments, &correlatedCount, &setOrder,
		&emptyCollection, &existsNull, &mapKeys, &hashOfMap, &zipNames,
		&jsonRecord, &jsonSchemaText, &charInSchema,
		&formatIndex, &padBinary, &splitEmpty, &base64Lines, &unbase64Input, &byteFunctions, &charsets, &caseMapping,
		&nestedCTE, &oldSyntax, &comments, &stringEscapes, &bangAsNot, &setKey, &emptySubquery,
		&generatedName, &viewAlias, &commandColumns, &describeFunction, &temporaryView,
		&insertCast, &partitionValue, &overwriteSource,
		&charColumn, &reservedProperty, &occupiedLocation, &csvNull, &defaultFormat, &orcCodec, &codecName,
		&ansiCast, &decimalText, &ansiDatetime, &ansiArgument,
		&ansiDivision, &ansiOverflow, &ansiIndex, &sizeOfNull, &ansiCoercion, &ansiCommonType, &subqueryComparison,
		&showCreateTable, &dropFunction, &scriptTransform, &sortedInsert, &nameResolution,
		&histogramType, &insertPosition, &sentencesLocale, &emptyGroupingSet, &correctedAggregate, &tableOptions,
	}
}

// templates lists the rewrites that must be known again, so that neither what they wrap nor what they add is reported.
func templates() []string {
	return []string{
		monthEndCall, monthEndOfDate, monthEndTimestamp, monthEndSequence, lastDaysOfMonths, fixedDays, unsignedYear, milliseconds,
		lastCenturyDate, lastCenturyTimestamp, weekOfYear, weekYear, weekOfMonth, weekdayInMonth, dayFromMonday,
		arrayText, nanForOne, nanForOnePair, nanForNull, firstValueOfKey, firstValueInArrays, firstValueInMaps, soundRecord, sizeOrMinusOne,
	}
}
