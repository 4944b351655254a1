identification division. program-id. sample.
environment division. configuration section.
special-names. alphabet backwards is "c" thru "a".
input-output section. file-control.
    select scratch assign "scratch".
    select left-file assign "left". select right-file assign "right".
data division. file section.
sd scratch. 01 entry-record. 02 letter pic x. 02 amount pic s9 sign leading separate. 02 note-text pic x.
fd left-file. 01 left-record pic x(4).
fd right-file. 01 right-record pic x(4).
working-storage section.
01 digits value "31524". 02 digit pic 9 occurs 5.
procedure division.
    sort scratch ascending letter descending amount with duplicates input procedure supply giving left-file
    open output right-file write right-record from "a+0r" write right-record from "c+0r" close right-file
    merge scratch ascending letter using left-file right-file output procedure show
    sort scratch ascending letter with duplicates collating sequence backwards using left-file output procedure show
    sort digit descending digit display digits
    stop run.
supply.
    release entry-record from "b-1x" release entry-record from "b+1y"
    release entry-record from "a-2z" release entry-record from "b+1a".
show.
    perform forever
        return scratch at end exit perform end-return
        display entry-record " " with no advancing
    end-perform
    display "end".
