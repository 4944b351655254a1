      * Shows a teller the holder and the balance of a savings account.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. ACCTINQ.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
           COPY ACCTREC.
           COPY BANKLIM.
           COPY INQSET.
           COPY DFHAID.
           EXEC SQL INCLUDE SQLCA END-EXEC.
       01  WS-RESP                     PIC S9(8) COMP.
       01  WS-CUST-NO                  PIC S9(9) COMP.
       01  WS-CUST-NAME                PIC X(30).
       01  WS-COMMAREA                 PIC X.
       LINKAGE SECTION.
       01  DFHCOMMAREA                 PIC X.
       PROCEDURE DIVISION.
       0000-MAIN.
           MOVE LOW-VALUES TO INQMAPO
           EVALUATE TRUE
               WHEN EIBCALEN = 0
                   MOVE 'Enter an account number' TO MSGO
               WHEN EIBAID = DFHPF3
                   EXEC CICS RETURN END-EXEC
               WHEN EIBAID = DFHENTER
                   PERFORM 1000-FIND-ACCOUNT THRU 1000-EXIT
               WHEN OTHER
                   MOVE 'Press Enter or F3' TO MSGO
           END-EVALUATE
           EXEC CICS SEND MAP('INQMAP') MAPSET('INQSET')
               FROM(INQMAPO) ERASE
           END-EXEC
           EXEC CICS RETURN TRANSID('AINQ') COMMAREA(WS-COMMAREA)
           END-EXEC.

       1000-FIND-ACCOUNT.
           EXEC CICS RECEIVE MAP('INQMAP') MAPSET('INQSET')
               INTO(INQMAPI) RESP(WS-RESP)
           END-EXEC
           IF ACCTNOI NOT NUMERIC
               MOVE 'Account number must be 8 digits' TO MSGO
               MOVE -1 TO ACCTNOL
               GO TO 1000-EXIT
           END-IF
           MOVE ACCTNOI TO ACCT-NO
           EXEC CICS READ FILE('ACCOUNTS') INTO(ACCT-REC)
               RIDFLD(ACCT-NO) RESP(WS-RESP)
           END-EXEC
           EVALUATE WS-RESP
               WHEN DFHRESP(NORMAL)
                   PERFORM 2000-SHOW-ACCOUNT
               WHEN DFHRESP(NOTFND)
                   MOVE 'No such account' TO MSGO
               WHEN OTHER
                   EXEC CICS ABEND ABCODE('AIQ1') END-EXEC
           END-EVALUATE.
       1000-EXIT.
           EXIT.

       2000-SHOW-ACCOUNT.
           MOVE CUST-NO TO WS-CUST-NO
           EXEC SQL
               SELECT FULL_NAME INTO :WS-CUST-NAME
               FROM CUSTOMER
               WHERE CUSTOMER_NO = :WS-CUST-NO
           END-EXEC
           EVALUATE SQLCODE
               WHEN 0
                   MOVE WS-CUST-NAME TO HOLDERO
               WHEN 100
                   MOVE 'Holder unknown' TO HOLDERO
               WHEN OTHER
                   EXEC CICS ABEND ABCODE('AIQ2') END-EXEC
           END-EVALUATE
           MOVE ACCT-BAL TO BALANCEO
           IF ACCT-FROZEN
               MOVE 'Account is frozen: refer to a manager' TO MSGO
           ELSE
               IF ACCT-BAL < WS-LOW-BAL-LIMIT
                   MOVE 'Balance is low: a fee may apply' TO MSGO
               END-IF
           END-IF.
