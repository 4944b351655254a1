identification division. program-id. sample.
data division. working-storage section.
01 shared pic x(4) external.
01 visible pic x(4) global value "glob".
01 by-reference pic x(3) value "ref".
01 by-content pic x(3) value "con".
01 n pic s9(9) comp-5 value 3.
01 place usage pointer.
linkage section.
01 window-4 pic x(4).
procedure division.
    move "extl" to shared
    call "changes" using by-reference by content by-content by value n
    display by-reference by-content n " " return-code
    call "counts" call "counts" cancel "counts" call "counts"
    call "inner" call "inner"
    call "descends" using n
    call "absent" on exception display "absent" end-call
    set place to address of visible
    set address of window-4 to place
    move "seen" to window-4 display visible
    allocate 4 characters returning place
    set address of window-4 to place move "heap" to window-4 display window-4
    free place if place = null display "freed" end-if
    move 0 to return-code
    goback.
identification division. program-id. inner is initial.
data division. working-storage section. 01 calls pic 9 value 0.
procedure division. add 1 to calls display visible calls.
end program inner.
end program sample.

identification division. program-id. changes.
data division. working-storage section. 01 shared pic x(4) external.
linkage section. 01 a pic x(3). 01 b pic x(3). 01 c pic s9(9) comp-5.
procedure division using a b by value c.
    display shared a b c move "new" to a b move 0 to c move 4 to return-code goback.
end program changes.

identification division. program-id. counts.
data division. working-storage section. 01 lasting pic 9 value 0.
local-storage section. 01 fresh pic 9 value 0.
procedure division. add 1 to lasting fresh display lasting fresh exit program.
end program counts.

identification division. program-id. descends recursive.
data division. local-storage section. 01 less-one pic s9(9) comp-5.
linkage section. 01 n pic s9(9) comp-5.
procedure division using n.
    compute less-one = n - 1 if less-one > 0 call "descends" using less-one end-if display n goback.
end program descends.
