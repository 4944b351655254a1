      * Posts the day's deposits, withdrawals and month-end interest to
      * the savings accounts, and lists the transactions it rejects.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. POSTTRAN.
       ENVIRONMENT DIVISION.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT TRAN-FILE ASSIGN TO TRANIN
               FILE STATUS IS TRAN-STATUS.
           SELECT ACCT-FILE ASSIGN TO ACCOUNTS
               ORGANIZATION IS INDEXED
               ACCESS MODE IS RANDOM
               RECORD KEY IS ACCT-NO
               FILE STATUS IS ACCT-STATUS.
           SELECT REJECT-FILE ASSIGN TO REJECTS
               FILE STATUS IS REJECT-STATUS.
       DATA DIVISION.
       FILE SECTION.
       FD  TRAN-FILE.
           COPY TRANREC.
       FD  ACCT-FILE.
           COPY ACCTREC.
       FD  REJECT-FILE.
       01  REJECT-REC.
           05  REJECT-TRAN-ID          PIC 9(10).
           05  REJECT-REASON-CD        PIC 99.
           05  REJECT-TEXT             PIC X(68).
       WORKING-STORAGE SECTION.
           COPY BANKLIM.
           COPY INTPARM.
       01  TRAN-STATUS                 PIC XX.
       01  ACCT-STATUS                 PIC XX.
       01  REJECT-STATUS               PIC XX.
       01  WS-EOF-SW                   PIC X VALUE 'N'.
           88  END-OF-TRANS            VALUE 'Y'.
       01  WS-REJECT-CD                PIC 99.
       01  WS-ERR-MSG                  PIC X(68).
       01  WS-TEMP                     PIC S9(10)V99.
       01  WDR-AMT                     PIC S9(7)V99.
       01  WS-REJECT-CNT               PIC 9(7) VALUE 0.
       PROCEDURE DIVISION.
       0000-MAIN.
           PERFORM 0100-OPEN-FILES
           PERFORM UNTIL END-OF-TRANS
               READ TRAN-FILE
                   AT END SET END-OF-TRANS TO TRUE
                   NOT AT END PERFORM 1000-POST-TRANSACTION
               END-READ
           END-PERFORM
           CLOSE TRAN-FILE ACCT-FILE REJECT-FILE
           IF WS-REJECT-CNT > 0
               MOVE 4 TO RETURN-CODE
           END-IF
           GOBACK.

       0100-OPEN-FILES.
           OPEN INPUT TRAN-FILE I-O ACCT-FILE OUTPUT REJECT-FILE
           IF TRAN-STATUS NOT = '00' OR ACCT-STATUS NOT = '00'
               PERFORM 9999-ABEND
           END-IF.

       1000-POST-TRANSACTION.
           MOVE 0 TO WS-REJECT-CD
           MOVE SPACES TO WS-ERR-MSG
           MOVE TRAN-ACCT-NO TO ACCT-NO
           READ ACCT-FILE
               INVALID KEY
                   MOVE 14 TO WS-REJECT-CD
                   MOVE 'No such account' TO WS-ERR-MSG
               NOT INVALID KEY
                   PERFORM 1100-APPLY-TRANSACTION
           END-READ
           IF WS-REJECT-CD NOT = 0
               PERFORM 5000-WRITE-REJECT
           END-IF.

       1100-APPLY-TRANSACTION.
           EVALUATE TRUE
               WHEN NOT ACCT-ACTIVE
                   MOVE 62 TO WS-REJECT-CD
                   MOVE 'Account is not active' TO WS-ERR-MSG
               WHEN TRAN-WITHDRAWAL
                   MOVE TRAN-AMT TO WDR-AMT
                   PERFORM 2000-CHECK-WITHDRAWAL THRU 2000-EXIT
               WHEN TRAN-DEPOSIT
                   PERFORM 3000-POST-DEPOSIT
               WHEN TRAN-MONTH-END
                   PERFORM 4000-POST-INTEREST
               WHEN OTHER
                   MOVE 12 TO WS-REJECT-CD
                   MOVE 'Unknown transaction type' TO WS-ERR-MSG
           END-EVALUATE.

       2000-CHECK-WITHDRAWAL.
           IF WDR-AMT NOT > 0
               MOVE 13 TO WS-REJECT-CD
               MOVE 'Amount must be positive' TO WS-ERR-MSG
               GO TO 2000-EXIT.
           IF ACCT-FIXED-TERM AND TRAN-DATE < ACCT-MATURITY-DATE
               MOVE 57 TO WS-REJECT-CD
               MOVE 'Account has not matured' TO WS-ERR-MSG
               GO TO 2000-EXIT.
           COMPUTE WS-TEMP = WDR-AMT - ACCT-BAL
           IF WS-TEMP > WS-MAX-OVERDRAFT AND NOT CUST-GOLD
               MOVE 51 TO WS-REJECT-CD
           ELSE
               SUBTRACT WDR-AMT FROM ACCT-BAL
               REWRITE ACCT-REC
               IF ACCT-STATUS NOT = '00' PERFORM 9999-ABEND.
       2000-EXIT.
           EXIT.

       3000-POST-DEPOSIT.
           IF TRAN-AMT NOT > 0 OR > WS-MAX-DEPOSIT
               MOVE 61 TO WS-REJECT-CD
               MOVE 'Deposit is outside the limits' TO WS-ERR-MSG
           ELSE
               ADD TRAN-AMT TO ACCT-BAL
               REWRITE ACCT-REC
               IF ACCT-STATUS NOT = '00'
                   PERFORM 9999-ABEND
               END-IF
           END-IF.

       4000-POST-INTEREST.
           CALL 'INTCALC' USING ACCT-REC INTEREST-PARMS
           COMPUTE ACCT-BAL = ACCT-BAL + INTEREST-AMT - FEE-AMT
           REWRITE ACCT-REC
           IF ACCT-STATUS NOT = '00'
               PERFORM 9999-ABEND
           END-IF.

       5000-WRITE-REJECT.
           MOVE TRAN-ID TO REJECT-TRAN-ID
           MOVE WS-REJECT-CD TO REJECT-REASON-CD
           MOVE WS-ERR-MSG TO REJECT-TEXT
           WRITE REJECT-REC
           ADD 1 TO WS-REJECT-CNT.

      * The passbook bonus was withdrawn, and nothing performs this.
       6000-PASSBOOK-BONUS.
           IF ACCT-BAL > 25000
               ADD 15 TO ACCT-BAL
           END-IF.

       9999-ABEND.
           DISPLAY 'POSTTRAN FILE ERROR ' TRAN-STATUS ' ' ACCT-STATUS
           MOVE 16 TO RETURN-CODE
           STOP RUN.
