      * Takes back a borrowed book and charges the fine.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. RETURNS.
       ENVIRONMENT DIVISION.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT READER-FILE ASSIGN TO READERS
               ORGANIZATION IS INDEXED ACCESS MODE IS RANDOM
               RECORD KEY IS READER-NO FILE STATUS IS READER-STATUS.
       DATA DIVISION.
       FILE SECTION.
       FD  READER-FILE.
       01  READER-REC.
           05  READER-NO        PIC 9(6).
           05  READER-BALANCE   PIC S9(5)V99.
           05  READER-KIND      PIC X.
               88  READER-CHILD VALUE 'C' 'J'.
       WORKING-STORAGE SECTION.
           COPY NOWHERE.
       01  READER-STATUS        PIC XX.
       01  FINE-LIMIT           PIC 99V99 VALUE 40.
       01  WS-TEMP              PIC 9(3)V99.
       01  WS-INDEX             PIC 9.
       LINKAGE SECTION.
           COPY LOANREC.
       PROCEDURE DIVISION USING LOAN.
       TAKE-BACK.
           OPEN I-O READER-FILE
           READ READER-FILE
               INVALID KEY MOVE 73 TO REASON-CODE
           END-READ
           IF READER-STATUS NOT = '00'
               DISPLAY 'FILE ERROR ' READER-STATUS
               MOVE 8 TO RETURN-CODE
               STOP RUN
           END-IF
           PERFORM CHOOSE-RATE
           PERFORM CHARGE-FINE
           PERFORM CHECK-AGE
           CALL 'RENEW' USING LOAN
           CALL 'ABSENT'
           CLOSE READER-FILE
           GOBACK.
       CHOOSE-RATE.
           EVALUATE TRUE
               WHEN DAYS-LATE < 8   MOVE 0.15 TO DAILY-RATE
               WHEN READER-CHILD    MOVE 0.35 TO DAILY-RATE
               WHEN OTHER           MOVE 0.65 TO DAILY-RATE
           END-EVALUATE.
       CHARGE-FINE.
           COMPUTE WS-TEMP ROUNDED = DAYS-LATE * DAILY-RATE / 7
           IF WS-TEMP > FINE-LIMIT OR LOAN-QZX-COUNT > 9
               MOVE 71 TO REASON-CODE
               IF READER-NO IS NOT NUMERIC
                   MOVE 72 TO REASON-CODE
               END-IF
           END-IF
           PERFORM VARYING WS-INDEX FROM 1 BY 1 UNTIL WS-INDEX > 3
               IF DAMAGE-COST (WS-INDEX) > 5
                   ADD DAMAGE-COST (WS-INDEX) TO READER-BALANCE
               END-IF
           END-PERFORM
           IF WAITING-COUNT > 0
               ACCEPT WAITING-COUNT
               IF RENEWAL-COUNT > 0
                   MOVE 74 TO REASON-CODE
               END-IF
           END-IF
           REWRITE READER-REC.
           COPY AGECHECK.
       OLD-AMNESTY.
           MOVE 0 TO READER-BALANCE.
