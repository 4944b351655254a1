identification division. program-id. sample.
data division. working-storage section.
01 cents pic s9(5)v99.
01 small pic 99 value 99.
01 binary-4 pic 9(4) comp value 9999.
01 native-4 pic s9(4) comp-5 value 9999.
01 quotient pic s999.
01 wide pic s9(18)v9(20).
01 totals. 02 a pic 99 value 1. 02 b pic 99 value 2.
01 more. 02 b pic 99 value 10. 02 a pic 99 value 20.
procedure division.
    compute cents = 2 / 3 display cents
    compute cents rounded = 2 / 3 display cents
    compute cents rounded mode nearest-even = 2.345 display cents
    compute cents rounded mode nearest-toward-zero = 2.345 display cents
    compute cents rounded mode away-from-zero = -2.341 display cents
    compute cents rounded mode toward-greater = -2.349 display cents
    compute cents rounded mode toward-lesser = -2.341 display cents
    add 1 to small on size error display "too large" not on size error display "fits" end-add display small
    add 2 to small display small
    add 1 to binary-4 native-4 display binary-4 " " native-4
    subtract 5 from small display small
    move 0 to small
    divide small into cents on size error display "by zero" end-divide
    divide 7 into -100 giving quotient rounded remainder cents display quotient " " cents
    multiply 1.5 by 3 giving cents quotient rounded display cents " " quotient
    compute wide = 1.05 ** 30 display wide
    compute wide = 2 ** 0.725 display wide
    compute wide = 123456789012345678 / 7 display wide
    add corresponding more to totals display totals
    stop run.
