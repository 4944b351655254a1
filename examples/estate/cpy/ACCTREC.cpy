      * One savings account. The key is the account number.
       01  ACCT-REC.
           05  ACCT-NO                 PIC 9(8).
           05  CUST-NO                 PIC 9(6).
           05  CUST-TIER               PIC X.
               88  CUST-STANDARD       VALUE 'S'.
               88  CUST-GOLD           VALUE 'G' 'P'.
           05  ACCT-STATE              PIC X.
               88  ACCT-ACTIVE         VALUE 'A'.
               88  ACCT-FROZEN         VALUE 'F'.
               88  ACCT-CLOSED         VALUE 'C'.
           05  ACCT-TYPE               PIC X.
               88  ACCT-INSTANT        VALUE 'I'.
               88  ACCT-FIXED-TERM     VALUE 'T'.
               88  ACCT-JUNIOR         VALUE 'J'.
           05  ACCT-BAL                PIC S9(9)V99.
           05  ACCT-MATURITY-DATE      PIC 9(8).
           05  FILLER                  PIC X(44).
