      * Repeats two rules of RENEW, and disagrees with a third.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. RESERVE.
       DATA DIVISION.
       LINKAGE SECTION.
           COPY LOANREC.
       PROCEDURE DIVISION USING LOAN.
       CHECK-QUEUE.
           IF DAYS-LATE > 1 AND WAITING-COUNT > 2
               MOVE 82 TO REASON-CODE
           END-IF.
       CHECK-SHELF.
           IF SHELF-CODE = 'R'
               MOVE 83 TO REASON-CODE
           END-IF.
       CHECK-DELAY.
           IF DAYS-LATE > 90
               MOVE 84 TO REASON-CODE
           END-IF.
           GOBACK.
