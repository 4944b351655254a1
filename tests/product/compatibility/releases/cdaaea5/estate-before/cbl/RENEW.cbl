       IDENTIFICATION DIVISION.
       PROGRAM-ID. RENEW.
       DATA DIVISION.
       LINKAGE SECTION.
           COPY LOANREC.
       PROCEDURE DIVISION USING LOAN.
       CHECK-RENEWALS.
           IF RENEWAL-COUNT > 3
               MOVE 81 TO REASON-CODE
           END-IF.
       CHECK-QUEUE.
           IF WAITING-COUNT > 2 AND DAYS-LATE > 1
               MOVE 82 TO REASON-CODE
           END-IF.
       CHECK-SHELF.
           IF SHELF-CODE = 'R'
               MOVE 83 TO REASON-CODE
           END-IF.
       CHECK-WEAR.
           EVALUATE TRUE
               WHEN DAMAGE-COST (1) > 6  MOVE 85 TO REASON-CODE
               WHEN DAMAGE-COST (2) > 6  MOVE 86 TO REASON-CODE
           END-EVALUATE.
       CHECK-DELAY.
           IF DAYS-LATE > 60
               MOVE 84 TO REASON-CODE
           END-IF.
       WAIVE-CHARGES.
           IF LOAN-QZX-COUNT = 97
               MOVE 0.01 TO DAILY-RATE
           END-IF.
           GOBACK.
