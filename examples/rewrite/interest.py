"""A rewrite of the example estate's INTCALC, to be held against its worked examples."""

import json
import sys
from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")
MOST_INTEREST = Decimal("9999999.99")


def rate(kind: str, balance: Decimal) -> Decimal:
    if balance < 0:
        return Decimal("12.00")
    if kind == "T":
        return Decimal("4.25")
    if kind == "J" and balance <= 3000:
        return Decimal("3.50")
    return Decimal("1.25") if balance < 10000 else Decimal("2.00")


def month(tier: str, kind: str, balance: Decimal) -> dict[str, str]:
    percent = rate(kind, balance)
    interest = (balance * percent / 1200).quantize(CENT, ROUND_HALF_UP)
    pays_fee = balance < 100 and tier not in ("G", "P") and kind != "J"
    return {
        "INTEREST-RATE": str(percent),
        "INTEREST-AMT": str(interest if abs(interest) <= MOST_INTEREST else 0),
        "FEE-AMT": "2.50" if pays_fee else "0",
    }


for line in sys.stdin:
    given = json.loads(line)["given"]
    print(json.dumps({"then": month(given["CUST-TIER"], given["ACCT-TYPE"], Decimal(given["ACCT-BAL"]))}))
