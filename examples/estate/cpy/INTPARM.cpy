      * What INTCALC takes and returns.
       01  INTEREST-PARMS.
           05  INTEREST-RATE           PIC 9(2)V99.
           05  INTEREST-AMT            PIC S9(7)V99.
           05  FEE-AMT                 PIC 9(3)V99.
