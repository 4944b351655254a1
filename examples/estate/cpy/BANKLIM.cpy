      * The bank's limits and fees.
       01  BANK-LIMITS.
           05  WS-MAX-OVERDRAFT        PIC 9(5)V99 VALUE 500.00.
           05  WS-MAX-DEPOSIT          PIC 9(7)V99 VALUE 10000.00.
           05  WS-LOW-BAL-LIMIT        PIC 9(5)V99 VALUE 100.00.
           05  WS-SERVICE-FEE          PIC 9(3)V99 VALUE 2.50.
