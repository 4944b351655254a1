identification division. program-id. sample.
data division. working-storage section.
01 hundreds pic s99pp value -3200.
01 money pic $$$$,$$$.99.
01 million pic 9(7) value 1000000.
01 slashed pic ++/++9.99.
01 fraction pic sv99 comp-3 value -0.2.
01 teen pic s99 comp value -10.
01 packed-byte. 02 packed pic s9 comp-3.
01 apart pic s999 sign leading separate value 9.
procedure division.
    *> A picture that ends in P shows no point.
    display hundreds.
    *> The digits that a result loses do not end the suppression of zeros.
    compute money = million + 8404 display money.
    *> A floating sign stands before an inserted character.
    move 140.65 to slashed display slashed.
    *> A value that is cut to zero on the right loses its sign. One that is cut on the left keeps it.
    move fraction to packed if packed-byte = x"0c" display "plus" else display "minus".
    move teen to packed if packed-byte = x"0c" display "plus" else display "minus".
    *> A separate sign is compared with text.
    if apart = "009" display "without its sign".
    if apart = "+009" display "with its sign".
    stop run.
