       01  LOAN.
           05  DAYS-LATE        PIC 9(3).
           05  DAILY-RATE       PIC 9V99.
           05  RENEWAL-COUNT    PIC 99.
           05  WAITING-COUNT    PIC 99.
           05  READER-AGE       PIC 9(3).
           05  LOAN-QZX-COUNT   PIC 99.
           05  LOAN-DAYS        PIC 99.
           05  SHELF-CODE       PIC X.
           05  DAMAGE-COST      PIC 9(3)V99 OCCURS 3.
           05  REASON-CODE      PIC 99.
