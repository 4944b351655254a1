//! Forms of COBOL and CICS.

forms! {
    Cobol {
        /// An intrinsic or user function's name, then its arguments.
        Function,
        /// Dividend and divisor, of which one can be negative.
        Modulo,
        /// The literal of `ALL`.
        Repeated,
        /// An item.
        Address,
        /// The subscript `ALL`.
        EveryEntry,
        /// The name in `DFHRESP`.
        Response,
        /// The name in `DFHVALUE`.
        SystemValue,
        /// An argument that is passed by content.
        CopyOf,
        /// A text.
        FirstWord,
        /// A text and a delimiter.
        UpTo,
        /// The name of an 88-level that has no value for false.
        OtherThan,
        StartingValues,
        SystemDate,
        SystemDay,
        SystemWeekday,
        SystemTime,
        CommandLine,
        ArgumentCount,
        Environment,
        /// A variable, and options: the names that it can hold.
        ProgramNamedBy,
        /// As `ProgramNamedBy`.
        TransactionNamedBy,
        /// A number, and the count of the bytes of a binary field.
        Wrapped,
        /// A number, and a power of ten under 1.
        PartBelow,
        /// A numeric field.
        BytesOf,
        /// A text, and the patterns of other counters, which can take its characters first.
        Uncounted,
        /// A number, and its step: `ToWhole`, `ToDecimals` or `ToMultiple`. So for the other modes of rounding.
        Truncated,
        Rounded,
        RoundedHalfEven,
        RoundedHalfDown,
        RoundedAway,
        RoundedUp,
        RoundedDown,
        Exact,

        /// A value.
        IsAlphabetic,
        /// A value.
        IsLowerCase,
        /// A value.
        IsUpperCase,
        /// A value and a class's name.
        IsOfClass,
        /// A parameter.
        IsOmitted,
        /// A text.
        IsValidNumber,
        /// A result and its field.
        TooLarge,
        /// As `TooLarge`, for a result that may divide by zero.
        UndefinedOrTooLarge,
        /// Of a statement with several results.
        AnyTooLarge,
        /// The field of a `STRING`.
        TextTooLong,
        /// The text of an `UNSTRING`.
        TooManyParts,
        /// A table, options (`FromPosition`) and a test.
        HasEntry,
        /// As `HasEntry`, and then the test that the entry which is found passes.
        FirstEntryIs,
        /// A resource's name. Its negation takes in failure too.
        NotFoundRatherThanOther,
        PageIsFull,
        /// A step's name.
        WasAlteredTo,
        IsDebugging,
        IsReporting,
        /// `EIBCALEN` is 0.
        NoDataPassed,
        /// A key's name.
        KeyIsPressed,
        OtherKeyIsPressed,
        ScreenIsEmpty,

        /// Two groups: from and to.
        CopyNamesakes,
        /// A kind of field, a group and a value.
        FillFields,
        /// The name of a table of values, and the entry of the table that gets them.
        FillTable,
        /// A switch's number.
        SwitchOn,
        /// A switch's number.
        SwitchOff,
        SetUpAddress,
        /// A field.
        TakeInput,
        ShowScreen,
        /// A text and a field.
        Append,
        /// A text, options (`AtEach`), its receivers, and more options.
        Split,
        /// Patterns, a text and a counter.
        Count,
        /// Patterns and a text.
        Replace,
        /// Characters, their replacements, options (bounds) and a text.
        Convert,
        /// A table.
        Search,
        /// A table, files or `Records`; and options (`SortKeys`, `IntoFiles`).
        Sort,
        /// As `Sort`.
        Merge,
        /// The names of a jump and of its new target.
        Alter,
        StopRepeating,
        NextPass,
        /// A report group's name.
        PrintReport,
        /// An object's name.
        Invoke,
        /// A verb that only serves the run-time system.
        Serve,
        /// Its number, in hexadecimal.
        NumberedRoutine,
        /// Its verb.
        CicsCommand,
        /// A transaction.
        Start,
        /// A transaction.
        AwaitInput,
        /// A field.
        DeEdit,
        /// A field.
        Retrieve,
        /// A field and a counter.
        TakeNextNumber,
        /// A field and a counter.
        TakeCurrentNumber,
        /// Fields, and the names of their formats.
        TakeTime,
        /// A length that is more than that of a field, and that field.
        RunFrom,
/// The options that are asked for, the command, and the fields that take the answers.
AskCics,
    }
    parts {
        ToWhole,
        /// Their count.
        ToDecimals,
        /// A power of ten.
        ToMultiple,
        AlphabeticFields,
        TextFields,
        EditedTextFields,
        NumericFields,
        EditedNumericFields,
        /// All the names that a variable can hold.
        OneOfNames,
        /// Some of them.
        SomeNames,
        /// Its name, as a text.
        Transaction,
        /// Where a search starts.
        FromPosition,

        /// A key. So for the other ways to select a record.
        ByKey,
        ByKeyStart,
        FirstKeyFrom,
        AtKey,
        AfterKey,
        AtOrAfterKey,
        BeforeKey,
        AtOrBeforeKey,
        /// Where a record is read to.
        IntoArea,

        /// Those that a procedure releases.
        Records,
        /// Any number of `Ascending` and `Descending`.
        SortKeys,
        /// Keys.
        Ascending,
        /// Keys.
        Descending,
        /// Files.
        IntoFiles,

        /// Delimiters.
        AtEach,
        /// A delimiter with `ALL`.
        RunOf,
        /// A pointer.
        StartingAt,
        /// A receiver, and the field for its delimiter.
        DelimiterIn,
        /// A receiver, and the field for its length.
        LengthIn,
        /// A counter.
        TallyIn,

        /// Options: `ReplacedBy`, `Before` and `After`.
        EveryCharacter,
        /// A text, and options as for `EveryCharacter`. So for the other patterns.
        EachMatch,
        LeadingMatch,
        TrailingMatch,
        FirstMatch,
        /// A text.
        ReplacedBy,
        /// A text.
        Before,
        /// A text.
        After,

        /// A transaction.
        HandOver,
        /// `NEXT SENTENCE` in an inline loop.
        LeaveLoops,
    }
}
