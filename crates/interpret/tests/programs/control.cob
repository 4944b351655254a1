identification division. program-id. sample.
data division. working-storage section.
01 i pic 9. 88 is-low values 1 thru 2, 4.
01 j pic 9.
01 rates value "A1C2E3G4". 02 rate occurs 4 ascending key grade indexed by x. 03 grade pic x. 03 points pic 9.
procedure division.
first-part section.
    perform varying i from 1 by 1 until i > 2 after j from i by 1 until j > 2 display i j end-perform
    perform with test after varying i from 1 by 1 until i = 5
        evaluate true also i
            when is-low also not 4 display "low"
            when any also 3 exit perform cycle
            when other display "other " i
        end-evaluate
    end-perform
    set x to 2
    search rate at end display "none" when points(x) = 1 display "found" end-search
    search all rate when grade(x) = "E" display points(x) end-search
    search all rate at end display "no D" when grade(x) = "D" continue end-search
    perform once-only thru once-only-end 2 times
    move 2 to i
    if i = 2 next sentence end-if display "skipped".
    go to once-only last-part depending on i.
once-only.
    go to first-time.
first-time.
    display "first time"
    alter once-only to proceed to once-only-end.
once-only-end.
    display "each time".
last-part section.
    perform leaves
    stop run.
leaves section.
    display "leaving"
    exit section.
never.
    display "never".
