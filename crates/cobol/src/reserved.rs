//! The words that start a statement, and those that cannot be a name.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use shallflow_model::Literal;

const VERBS: &str = "ACCEPT ADD ALLOCATE ALTER CALL CANCEL CLOSE COMMIT COMPUTE CONTINUE DELETE DISABLE DISPLAY DIVIDE \
    ENABLE ENTRY EVALUATE EXAMINE EXEC EXECUTE EXHIBIT EXIT FREE GENERATE GO GOBACK IF INITIALISE INITIALIZE INITIATE \
    INSPECT INVOKE JSON MERGE MOVE MULTIPLY OPEN PERFORM PURGE READ READY RECEIVE RELEASE RESET RETURN REWRITE ROLLBACK \
    SEARCH SEND SERVICE SET SORT START STOP STRING SUBTRACT SUPPRESS TERMINATE TRANSFORM UNLOCK UNSTRING USE WRITE XML";

const KEYWORDS: &str = "ADVANCING AFTER ALL ALPHABETIC ALPHABETIC-LOWER ALPHABETIC-UPPER ALPHANUMERIC \
    ALPHANUMERIC-EDITED ALSO AND ANY ARE ASCENDING AT BEFORE BY CHARACTERS COLLATING CONTENT CONVERTING CORR \
    CORRESPONDING COUNT DATA DECLARATIVES DELIMITED DELIMITER DEPENDING DESCENDING DOWN DUPLICATES ELSE END EOP EQUAL \
    EQUALS ERROR EXCEPTION EXTEND FALSE FILLER FIRST FOR FROM GIVING GREATER I-O IN INITIAL INPUT INTO INVALID IS KEY \
    LEADING LESS LINE LINES LOCK NEGATIVE NEXT NO NOT NUMERIC NUMERIC-EDITED OF OFF OMITTED ON OR OTHER OTHERWISE OUTPUT \
    OVERFLOW PAGE POINTER POSITIVE PROCEDURE PROGRAM RECORD REEL REFERENCE REMAINDER REMOVAL REPLACING RETURNING \
    REVERSED REWIND ROUNDED SECTION SENTENCE SEQUENCE SIZE TALLYING TEST THAN THEN THROUGH THRU TIMES TO TRAILING TRUE \
    UNIT UNTIL UP UPON USING VALUE VARYING WHEN WITH END-OF-PAGE";

static VERB_SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| VERBS.split_whitespace().collect());
static KEYWORD_SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| KEYWORDS.split_whitespace().collect());

pub fn is_verb(word: &str) -> bool {
    VERB_SET.contains(word)
}

/// `END-IF` and the like. `END-RUN` or `END-EXIT` may name a paragraph.
pub fn is_terminator(word: &str) -> bool {
    const SCOPED: [&str; 23] = [
        "IF", "PERFORM", "EVALUATE", "READ", "EXEC", "STRING", "CALL", "COMPUTE", "WRITE", "REWRITE", "SEARCH", "ADD",
        "SUBTRACT", "MULTIPLY", "DIVIDE", "UNSTRING", "START", "DELETE", "RETURN", "ACCEPT", "DISPLAY", "XML", "JSON",
    ];
    word.strip_prefix("END-").is_some_and(|verb| SCOPED.contains(&verb) || verb == "RECEIVE" || verb == "INVOKE")
}

pub fn is_reserved(word: &str) -> bool {
    is_verb(word) || KEYWORD_SET.contains(word) || is_terminator(word)
}

pub fn figurative(word: &str) -> Option<Literal> {
    Some(match word {
        "ZERO" | "ZEROS" | "ZEROES" => Literal::Number("0".into()),
        "SPACE" | "SPACES" => Literal::Spaces,
        "LOW-VALUE" | "LOW-VALUES" => Literal::LowValues,
        "HIGH-VALUE" | "HIGH-VALUES" => Literal::HighValues,
        "QUOTE" | "QUOTES" => Literal::Text("\"".into()),
        "NULL" | "NULLS" => Literal::Null,
        _ => return None,
    })
}
