identification division. program-id. sample.
environment division. configuration section.
special-names. class hex-digit is "0" thru "9" "A" thru "F".
data division. working-storage section.
01 line-12 pic x(12) value all ".".
01 at-byte pic 99 value 2.
01 first-part pic x(4). 01 second-part pic 999. 01 third-part pic x(4).
01 seen pic x. 01 size-seen pic 9. 01 parts pic 9 value 0.
01 found pic 99 value 0.
01 signed-number pic s999 value -102.
procedure division.
    string "ab cd" delimited by " " "-xyz" delimited by size into line-12 pointer at-byte
    display line-12 " " at-byte
    string "0123456789" delimited by size into line-12 pointer at-byte on overflow display "full" end-string
    display line-12
    move "ab,,12;cd;e" to line-12
    unstring line-12 delimited by all "," or ";"
        into first-part count in size-seen second-part delimiter in seen third-part
        tallying in parts on overflow display "more is left"
    end-unstring
    display first-part size-seen second-part seen third-part parts
    move "00a00b00.00c" to line-12
    inspect line-12 tallying found for leading "0" all "00" before initial "." display found
    inspect line-12 replacing leading "0" by " " first "b" by "B" characters by "*" after initial "."
    display line-12
    move "a,b;c,d;" to line-12
    inspect line-12 replacing characters by "*" after ";" before "," display line-12
    inspect line-12 converting "abd" to "ABD" display line-12
    inspect signed-number replacing all "2" by "7" display signed-number
    if line-12(1:1) is hex-digit and line-12 is not alphabetic and signed-number is numeric display "classes" end-if
    stop run.
