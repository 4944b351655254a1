      * Shows what INTCALC gives a standard account at three balances.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. SHOWINT.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
           COPY ACCTREC.
           COPY INTPARM.
       01  SHOWN-LINE.
           05  FILLER                  PIC X(8) VALUE 'Balance'.
           05  SHOWN-BALANCE           PIC --,--9.99.
           05  FILLER                  PIC X(10) VALUE ' interest'.
           05  SHOWN-INTEREST          PIC --9.99.
           05  FILLER                  PIC X(5) VALUE ' fee'.
           05  SHOWN-FEE               PIC 9.99.
       PROCEDURE DIVISION.
           SET CUST-STANDARD ACCT-INSTANT TO TRUE
           PERFORM VARYING ACCT-BAL FROM -250 BY 4500
                   UNTIL ACCT-BAL > 9000
               CALL 'INTCALC' USING ACCT-REC INTEREST-PARMS
               MOVE ACCT-BAL TO SHOWN-BALANCE
               MOVE INTEREST-AMT TO SHOWN-INTEREST
               MOVE FEE-AMT TO SHOWN-FEE
               DISPLAY SHOWN-LINE
           END-PERFORM
           STOP RUN.
