      * =2+2 </script><img src=x onerror=alert(1)> **bold** [a](b) | #
       IDENTIFICATION DIVISION.
       PROGRAM-ID. MARKUP.
       DATA DIVISION.
       LINKAGE SECTION.
       01  NOTE-REQUEST.
           05  NOTE-TYPE       PIC X(4).
               88  NOTE-SUM    VALUE '=1+1'.
           05  NOTE-COUNT      PIC 99.
           05  ERR-MSG         PIC X(60).
       PROCEDURE DIVISION USING NOTE-REQUEST.
       1000-CHECK-NOTE.
           EVALUATE TRUE
               WHEN NOTE-SUM
                   MOVE '</script><script>alert(2)</script>' TO ERR-MSG
               WHEN NOTE-TYPE = '|a|'
                   MOVE '**bold** _it_ `code` [a](b) <b>&amp;'
                       TO ERR-MSG
               WHEN NOTE-COUNT > 7
                   MOVE '<value> ![i](http://x.test/i) """ é' TO ERR-MSG
           END-EVALUATE
           GOBACK.
