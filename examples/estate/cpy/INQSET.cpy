      * The symbolic map of mapset INQSET.
       01  INQMAPI.
           02  FILLER                  PIC X(12).
           02  ACCTNOL                 PIC S9(4) COMP.
           02  ACCTNOF                 PIC X.
           02  ACCTNOI                 PIC X(8).
           02  HOLDERL                 PIC S9(4) COMP.
           02  HOLDERF                 PIC X.
           02  HOLDERI                 PIC X(30).
           02  BALANCEL                PIC S9(4) COMP.
           02  BALANCEF                PIC X.
           02  BALANCEI                PIC X(13).
           02  MSGL                    PIC S9(4) COMP.
           02  MSGF                    PIC X.
           02  MSGI                    PIC X(60).
       01  INQMAPO REDEFINES INQMAPI.
           02  FILLER                  PIC X(12).
           02  FILLER                  PIC X(3).
           02  ACCTNOO                 PIC X(8).
           02  FILLER                  PIC X(3).
           02  HOLDERO                 PIC X(30).
           02  FILLER                  PIC X(3).
           02  BALANCEO                PIC -(9)9.99.
           02  FILLER                  PIC X(3).
           02  MSGO                    PIC X(60).
