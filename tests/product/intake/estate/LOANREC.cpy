       01  LOAN-RECORD.
           05  LOAN-ID         PIC X(8).
           05  LOAN-BALANCE    PIC 9(7)V99.
           05  LOAN-DAYS-LATE  PIC 9(3).
           05  LOAN-KIND       PIC X.
               88  LOAN-STAFF  VALUE 'S'.
