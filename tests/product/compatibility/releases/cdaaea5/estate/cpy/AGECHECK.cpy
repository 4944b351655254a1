       CHECK-AGE.
           IF READER-AGE < 12
               MOVE 14 TO LOAN-DAYS
           END-IF.
