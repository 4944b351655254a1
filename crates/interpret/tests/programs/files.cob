identification division. program-id. sample.
environment division. input-output section. file-control.
    select plain assign "plain" status state.
    select varied assign "varied" status state.
    select optional absent-file assign "absent" status state.
    select people assign "people" indexed access dynamic
        record key person alternate key team with duplicates status state.
    select slots assign "slots" relative access dynamic relative key slot status state.
    select listing assign "listing".
data division. file section.
fd plain. 01 plain-record pic x(3).
fd varied record varying 1 to 5 depending on how-long. 01 varied-record pic x(5). 01 short-record pic xx.
fd absent-file. 01 absent-record pic x.
fd people. 01 people-record. 02 person pic xx. 02 team pic x.
fd slots. 01 slot-record pic xx.
fd listing linage 3 footing 3. 01 listing-line pic x.
working-storage section.
01 state pic xx. 01 how-long pic 9. 01 slot pic 9. 01 copied pic x(5).
procedure division.
declaratives.
plain-fails section. use after error procedure on plain.
    display "declarative " state.
end declaratives.
work section.
    open input plain
    open output plain write plain-record from "one" close plain
    open extend plain write plain-record from "two" close plain
    open i-o plain rewrite plain-record read plain rewrite plain-record from "ONE" close plain
    open input plain
    perform 4 times read plain at end display "end" not at end display plain-record end-read end-perform
    close plain with lock open input plain
    open input absent-file display state read absent-file display state close absent-file
    open output varied move 2 to how-long write varied-record from "abcde" close varied
    move 0 to how-long open input varied read varied into copied display how-long "[" copied "]" close varied
    open output varied move 4 to how-long write short-record close varied
    open i-o varied read varied display how-long move 4 to how-long rewrite short-record display state close varied
    open output people
    write people-record from "03a" write people-record from "01b" write people-record from "02a" display state
    write people-record from "01c" invalid key display "twice " state end-write
    close people open i-o people
    move "a" to team start people key = team
    perform 3 times read people next display people-record end-perform
    move "02" to person delete people read people display state
    move "01z" to people-record rewrite people-record
    move "0" to person start people key >= person read people next display people-record close people
    open output slots move 7 to slot write slot-record from "s7" move 2 to slot write slot-record from "s2" close slots
    open input slots perform 3 times read slots next display state slot slot-record end-perform close slots
    open output listing
    perform 3 times write listing-line from "x" after 1 at end-of-page display "page " linage-counter end-write end-perform
    close listing
    stop run.
