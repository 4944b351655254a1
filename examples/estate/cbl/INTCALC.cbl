      * Works out one month's interest and service fee for an account.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. INTCALC.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
           COPY BANKLIM.
       LINKAGE SECTION.
           COPY ACCTREC.
           COPY INTPARM.
       PROCEDURE DIVISION USING ACCT-REC INTEREST-PARMS.
       0000-MAIN.
           PERFORM 1000-CHOOSE-RATE
           PERFORM 2000-CALC-INTEREST
           PERFORM 3000-CALC-FEE
           GOBACK.

       1000-CHOOSE-RATE.
           EVALUATE TRUE ALSO ACCT-BAL
               WHEN ACCT-BAL < 0 ALSO ANY
                   MOVE 12.00 TO INTEREST-RATE
               WHEN ACCT-FIXED-TERM ALSO ANY
                   MOVE 4.25 TO INTEREST-RATE
               WHEN ACCT-JUNIOR ALSO 0 THRU 3000
                   MOVE 3.50 TO INTEREST-RATE
               WHEN ANY ALSO 0 THRU 9999.99
                   MOVE 1.25 TO INTEREST-RATE
               WHEN OTHER
                   MOVE 2.00 TO INTEREST-RATE
           END-EVALUATE.

       2000-CALC-INTEREST.
           COMPUTE INTEREST-AMT ROUNDED =
               ACCT-BAL * INTEREST-RATE / 1200
               ON SIZE ERROR MOVE 0 TO INTEREST-AMT
           END-COMPUTE.

       3000-CALC-FEE.
           IF ACCT-BAL < WS-LOW-BAL-LIMIT
                   AND NOT CUST-GOLD AND NOT ACCT-JUNIOR
               MOVE WS-SERVICE-FEE TO FEE-AMT
           ELSE
               MOVE 0 TO FEE-AMT
           END-IF.
