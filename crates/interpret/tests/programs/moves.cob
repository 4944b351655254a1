identification division. program-id. sample.
data division. working-storage section.
01 amount pic s9(3)v99 value -12.5.
01 half-word pic s9(4) comp value 12.
01 native-word pic s9(4) comp-5 value -12.
01 packed pic s9(3)v99 comp-3 value 1.5.
01 hundreds pic 99pp value 1200.
01 apart pic s99 sign trailing separate value -3.
01 single comp-1 value 1.1.
01 double-word comp-2 value 12345.678.
01 words-8 pic x(8).
01 right-5 pic x(5) justified.
01 whole pic 9(4).
01 money pic $$$,$$9.99cr.
01 cheque pic **,**9.99-.
01 blanked pic zz9 blank when zero.
01 coded pic xxbx0/x.
01 source-group. 02 a pic 99 value 12. 02 b pic x value "b". 02 c pic 9 value 3.
01 target-group. 02 c pic 99. 02 filler pic x value "-". 02 a pic z9.9.
01 counted. 02 how-many pic 9 value 3. 02 letter pic x occurs 1 to 5 depending on how-many.
procedure division.
    display amount " " half-word " " native-word " " packed " " apart " " single " " double-word
    move amount to packed whole display packed " " whole
    move hundreds to words-8 display "[" words-8 "]"
    move "abcdefg" to right-5 display right-5
    move " 12" to words-8 move words-8 to whole display whole
    move -1234.5 to money cheque display "[" money "][" cheque "]"
    move money to amount display amount
    move 0 to money cheque blanked display "[" money "][" cheque "][" blanked "]"
    move "wxyz" to coded display coded
    move all "ab" to words-8 display words-8
    move corresponding source-group to target-group display target-group
    initialize target-group display target-group
    initialize source-group replacing numeric by 7 display source-group
    move "5abcde" to counted move 2 to how-many display counted " " length of counted
    move "xy" to words-8(2:3) display words-8
    stop run.
