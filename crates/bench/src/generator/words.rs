//! The vocabulary of generated names and messages.

#[rustfmt::skip]
pub const ENTITIES: &[&str] = &[
    "ACCT", "CUST", "LOAN", "CARD", "POLICY", "CLAIM", "ORDER", "INVOICE", "BRANCH", "PAYEE", "DEPOSIT", "LEASE",
    "VENDOR", "AGENT", "FUND", "TRADE", "BOND", "PENSION", "MEMBER", "PARCEL", "TARIFF", "METER", "LEDGER", "CHEQUE",
    "BROKER", "ESCROW", "PERMIT", "TENANT", "VOUCHER", "ANNUITY", "PRODUCT", "CONTRACT", "MANDATE", "PAYROLL",
    "REBATE", "VEHICLE", "SHIPMENT", "EMPLOYEE", "MERCHANT", "TRANSFER",
];

#[rustfmt::skip]
pub const QUALIFIERS: &[&str] = &[
    "CURR", "PREV", "MAX", "MIN", "AVG", "NET", "GROSS", "DAILY", "ANNUAL", "OPEN", "FINAL", "BASE", "LATE", "HELD",
    "PAID", "DUE", "LOCAL", "FOREIGN", "PRIMARY", "PENDING", "ACCRUED", "PLANNED", "FIXED", "JOINT", "CASH", "CREDIT",
    "DEBIT", "RENEWAL", "SERVICE", "OVERDUE",
];

pub const AMOUNTS: &[&str] = &[
    "BAL", "AMT", "FEE", "LIMIT", "TAX", "PREMIUM", "PRICE", "COST", "RATE", "QTY", "DAYS", "SCORE", "TERM", "MARGIN",
];

pub const TEXTS: &[&str] = &["NAME", "ADDR", "REF", "DATE", "CITY", "PHONE", "DESC", "REGION", "OWNER", "NOTE", "ID"];

pub const CODES: &[&str] = &["TYPE", "CLASS", "TIER", "GRADE", "PLAN", "STAGE", "BAND", "CHANNEL"];

#[rustfmt::skip]
pub const STATES: &[&str] = &[
    "ACTIVE", "CLOSED", "FROZEN", "GOLD", "BASIC", "EXEMPT", "LAPSED", "WAIVED", "MANUAL", "URGENT", "RETAIL", "SECURED",
];

#[rustfmt::skip]
pub const VERBS: &[&str] = &[
    "CHECK", "APPLY", "POST", "PRICE", "REVIEW", "SETTLE", "ADJUST", "RENEW", "ASSESS", "APPROVE", "ACCRUE", "RELEASE",
];

pub const FAULTS: &[&str] =
    &["is too high", "is too low", "is missing", "is not allowed", "has expired", "needs review", "is not valid"];
