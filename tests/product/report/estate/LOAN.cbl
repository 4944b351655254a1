      * Decides on a small loan.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. LOAN.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
           COPY LIMITS.
       LINKAGE SECTION.
       01  LOAN-REQUEST.
           05  LOAN-AMT        PIC 9(7)V99.
           05  CUST-INCOME     PIC 9(7)V99.
           05  CUST-AGE        PIC 99.
           05  LOAN-GRADE      PIC X.
           05  REJECT-CD       PIC 99.
       PROCEDURE DIVISION USING LOAN-REQUEST.
       1000-GRADE-LOAN.
           IF LOAN-AMT <= WS-MAX-OVERDRAFT
              MOVE 'S' TO LOAN-GRADE
           END-IF.
       2000-CHECK-CUSTOMER.
           IF CUST-AGE < 18 OR CUST-AGE >= 99
              MOVE 21 TO REJECT-CD
           END-IF
           IF LOAN-AMT > CUST-INCOME
              MOVE 22 TO REJECT-CD
           END-IF
           CALL 'SCORING' USING LOAN-REQUEST
           GOBACK.
