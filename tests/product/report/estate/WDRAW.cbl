      * Checks a withdrawal and takes it from the account.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. WDRAW.
       ENVIRONMENT DIVISION.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT ACCT-FILE ASSIGN TO ACCOUNTS
               ORGANIZATION IS INDEXED ACCESS MODE IS RANDOM
               RECORD KEY IS ACCT-NO FILE STATUS IS ACCT-STATUS.
       DATA DIVISION.
       FILE SECTION.
       FD  ACCT-FILE.
       01  ACCT-REC.
           05  ACCT-NO         PIC 9(8).
           05  ACCT-BAL        PIC S9(7)V99.
           05  CUST-TIER       PIC X.
               88  CUST-GOLD   VALUE 'G' 'P'.
       WORKING-STORAGE SECTION.
           COPY LIMITS.
       01  ACCT-STATUS         PIC XX.
       01  WS-TEMP             PIC S9(8)V99.
       LINKAGE SECTION.
       01  WDR-REQUEST.
           05  WDR-AMT         PIC S9(7)V99.
           05  WDR-QZX-FEE     PIC 9(3)V99.
           05  REJECT-CD       PIC 99.
           05  ERR-MSG         PIC X(60).
       PROCEDURE DIVISION USING WDR-REQUEST.
       0000-MAIN.
           OPEN I-O ACCT-FILE
           READ ACCT-FILE
           PERFORM 1000-CHOOSE-FEE
           PERFORM 2000-CHECK-WITHDRAWAL THRU 2000-EXIT
           CLOSE ACCT-FILE
           GOBACK.
       1000-CHOOSE-FEE.
           EVALUATE WDR-AMT
               WHEN 0 THRU 99.99      MOVE 1.50 TO WDR-QZX-FEE
               WHEN 100 THRU 999.99   MOVE 0.75 TO WDR-QZX-FEE
               WHEN OTHER             MOVE 0.25 TO WDR-QZX-FEE
           END-EVALUATE.
       2000-CHECK-WITHDRAWAL.
           IF WDR-AMT NOT > 0
              MOVE 'Amount must be positive' TO ERR-MSG
              GO TO 2000-EXIT.
           COMPUTE WS-TEMP = WDR-AMT - ACCT-BAL
           IF WS-TEMP > WS-MAX-OVERDRAFT AND NOT CUST-GOLD
              MOVE 51 TO REJECT-CD
           ELSE
              SUBTRACT WDR-AMT FROM ACCT-BAL
              REWRITE ACCT-REC
              IF ACCT-STATUS NOT = '00' PERFORM 9999-ABEND.
       2000-EXIT.
           EXIT.
       9999-ABEND.
           DISPLAY 'FILE ERROR ' ACCT-STATUS
           STOP RUN.
       9000-OLD-BONUS.
           ADD 15 TO ACCT-BAL.
