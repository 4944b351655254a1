identification division. program-id. sample.
data division. working-storage section.
01 result pic -9(5).9(12).
01 padded pic x(8) value "  Ab c".
procedure division.
    display function mod(-17 5) " " function rem(7.5 2) " " function integer(-1.5) " " function max(1 2.50)
    display function integer-of-date(20240229) " " function date-of-integer(150000) " " function day-of-integer(366)
    display function test-date-yyyymmdd(20230229) " " function year-to-yyyy(60 50 2000)
    display function numval(" -12.50") " " function numval-c("$1,200.50-") " " function test-numval("1x")
    display "[" function trim(padded) "][" function trim(padded trailing) "]" function upper-case(padded)(3:2)
    display function reverse("abc") function char(66) function ord("A") " " function length(padded)
    display function substitute("a-b-c" "-" "::") " " function ord-min(3 1 2)
    move function sqrt(2) to result display result
    move function log(10) to result display result
    move function exp(-1.5) to result display result
    move function sin(4) to result display result
    move function acos(0.3) to result display result
    move function atan(20) to result display result
    move function annuity(0.01 12) to result display result
    move function present-value(0.1 100 200) to result display result
    move function standard-deviation(1 2 4) to result display result
    move function median(9 1 4 2) to result display result
    stop run.
