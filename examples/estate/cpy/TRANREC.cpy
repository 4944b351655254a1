      * One transaction of the day, as the branches send it.
       01  TRAN-REC.
           05  TRAN-ID                 PIC 9(10).
           05  TRAN-ACCT-NO            PIC 9(8).
           05  TRAN-DATE               PIC 9(8).
           05  TRAN-TYPE               PIC X.
               88  TRAN-DEPOSIT        VALUE 'D'.
               88  TRAN-WITHDRAWAL     VALUE 'W'.
               88  TRAN-MONTH-END      VALUE 'M'.
           05  TRAN-AMT                PIC S9(7)V99.
           05  FILLER                  PIC X(44).
