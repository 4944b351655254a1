//! The words that shape a statement.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::tree::Figurative;

/// What a token is to the parser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A word that may be a name.
    Name,
    Verb,
    /// `END-IF` and the like.
    Terminator,
    Keyword,
    /// A literal, a picture, a symbol or a period.
    Other,
}

/// Reserved in every dialect, so a program that declares one is mistaken.
const CORE: &str = "ACCEPT ADD CALL CLOSE COMPUTE DISPLAY DIVIDE EXEC EXIT GO IF MOVE MULTIPLY OPEN PERFORM READ SET \
    STOP SUBTRACT WRITE AND BY ELSE FILLER FROM GIVING IN INTO IS NOT OF ON OR SECTION THRU TO UNTIL USING VALUE WHEN";

const VERBS: &str = "ACCEPT ADD ALLOCATE ALTER CALL CANCEL CLOSE COMMIT COMPUTE CONTINUE DELETE DISABLE DISPLAY DIVIDE \
    ENABLE ENTRY EVALUATE EXAMINE EXEC EXECUTE EXHIBIT EXIT FREE GENERATE GO GOBACK IF INITIALISE INITIALIZE INITIATE \
    INSPECT INVOKE JSON MERGE MOVE MULTIPLY OPEN PERFORM PURGE READ READY RECEIVE RELEASE RESET RETURN REWRITE ROLLBACK \
    SEARCH SEND SERVICE SET SORT START STOP STRING SUBTRACT SUPPRESS TERMINATE TRANSFORM UNLOCK UNSTRING USE WRITE XML";

/// Verbs of IDMS and of screen dialects, which other programs may use as names.
const FOREIGN_VERBS: &str = "BIND CONNECT DESTROY DISCONNECT FIND FINISH INQUIRE MODIFY OBTAIN RAISE STORE";

const KEYWORDS: &str = "ADVANCING AFTER ALL ALPHABETIC ALPHABETIC-LOWER ALPHABETIC-UPPER ALPHANUMERIC \
    ALPHANUMERIC-EDITED ALSO AND ANY ARE ASCENDING AT BEFORE BY CHARACTERS COLLATING CONTENT CONVERTING CORR \
    CORRESPONDING COUNT DATA DECLARATIVES DELIMITED DELIMITER DEPENDING DESCENDING DIVISION DOWN DUPLICATES ELSE END \
    END-OF-PAGE EOP EQUAL EQUALS ERROR ESCAPE EXCEEDS EXCEPTION EXTEND FALSE FILLER FIRST FOR FROM GIVING GREATER I-O IN \
    INITIAL INPUT INTO INVALID IS KEY LEADING LESS LINE LINES LOCK NEGATIVE NEXT NO NOT NUMERIC NUMERIC-EDITED OF OFF \
    OMITTED ON OR OTHER OTHERWISE OUTPUT OVERFLOW PAGE POINTER POSITIVE PROCEDURE PROGRAM RECORD REEL REFERENCE \
    REMAINDER REMOVAL REPLACING RETURNING REVERSED REWIND ROUNDED SECTION SENTENCE SEQUENCE SIZE TALLYING TEST THAN \
    THEN THROUGH THRU TIMES TO TRAILING TRUE UNEQUAL UNIT UNTIL UP UPON USING VALUE VARYING WHEN WITH";

/// `END-RUN` or `END-EXIT` may name a paragraph.
const TERMINATORS: &str = "END-ACCEPT END-ADD END-CALL END-COMPUTE END-DELETE END-DISPLAY END-DIVIDE END-EVALUATE \
    END-EXEC END-IF END-INVOKE END-JSON END-MODIFY END-MULTIPLY END-PERFORM END-READ END-RECEIVE END-RETURN END-REWRITE END-SEARCH \
    END-START END-STRING END-SUBTRACT END-UNSTRING END-WRITE END-XML";

static ROLES: LazyLock<FxHashMap<&str, Role>> = LazyLock::new(|| {
    [(VERBS, Role::Verb), (FOREIGN_VERBS, Role::Verb), (KEYWORDS, Role::Keyword), (TERMINATORS, Role::Terminator)]
        .into_iter()
        .flat_map(|(words, role)| words.split_ascii_whitespace().map(move |word| (word, role)))
        .collect()
});

pub fn role_of(word: &str) -> Role {
    ROLES.get(word).copied().unwrap_or(Role::Name)
}

/// Whether COBOL itself keeps a word from being a name in a statement.
pub fn is_reserved(word: &str) -> bool {
    role_of(word) != Role::Name && !is_foreign(word)
}

pub fn is_foreign(verb: &str) -> bool {
    static FOREIGN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FOREIGN_VERBS.split_ascii_whitespace().collect());
    FOREIGN.contains(verb)
}

/// Whether a reserved word could be a paragraph's name in some dialect, and is no sentence by itself.
pub fn may_be_label(word: &str) -> bool {
    !is_core(word) && !matches!(word, "GOBACK" | "CONTINUE" | "COMMIT" | "ROLLBACK" | "DECLARATIVES" | "THEN")
}

pub fn is_core(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| CORE.split_ascii_whitespace().collect());
    WORDS.contains(word)
}

pub fn figurative(word: &str) -> Option<Figurative> {
    Some(match word {
        "ZERO" | "ZEROS" | "ZEROES" => Figurative::Zero,
        "SPACE" | "SPACES" => Figurative::Space,
        "LOW-VALUE" | "LOW-VALUES" => Figurative::LowValue,
        "HIGH-VALUE" | "HIGH-VALUES" => Figurative::HighValue,
        "QUOTE" | "QUOTES" => Figurative::Quote,
        "NULL" | "NULLS" => Figurative::Null,
        _ => return None,
    })
}

/// A word that is an operand, or starts one, without being declared.
pub fn starts_operand(word: &str) -> bool {
    const WORDS: &str = "ADDRESS FUNCTION LENGTH TALLY DFH* EIB* SQL* DIB*";
    figurative(word).is_some() || shallflow_source::is_listed(WORDS, word)
}

/// A word or symbol that stands in conditions, and never in arithmetic.
pub fn is_logical(word: &str) -> bool {
    matches!(
        word,
        "AND" | "OR" | "NOT" | "IS" | "=" | "<" | ">" | "<=" | ">=" | "<>" | "EQUAL" | "EQUALS" | "GREATER" | "LESS"
    )
}
