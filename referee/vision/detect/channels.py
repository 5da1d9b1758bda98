"""What each output map of the finder network means. The recipe that fits the network shares this."""

#: The maps have one cell for each STRIDE x STRIDE pixels, and a picture's sides must be multiples of MULTIPLE.
STRIDE, MULTIPLE = 8, 32
#: The scale that the network knows best: a card is 32 px wide. It is fitted from about 0.6 to 2.1 times this.
PX_PER_MM = 0.56

#: Logits that a thing is centred in the cell: the five figures in their usual order, then these. A hand is its grip.
FACE, BACK, HAND, WRIST = 5, 6, 7, 8
HEAT = slice(0, 9)
#: From the cell's centre to the figure's or card's centre, in cells.
THING_OFFSET = slice(9, 11)
#: The log of the local scale over PX_PER_MM.
SCALE = 11
#: A card's half length and half width: the log of its cells, and the cosine and sine of twice its angle.
LONG_AXIS, SHORT_AXIS = slice(12, 15), slice(15, 18)
#: Logits that the figure or card is in a hand, and that the cell shows a hand, an arm or a sleeve.
HELD, ARM = 18, 19
#: The unit vector along the table from the grip to the shoulder, given all over an arm and what it holds.
TO_SHOULDER = slice(20, 22)
#: A hand is described at its grip and again at its wrist, which still shows when the hand is under another.
OF_HAND = {HAND: slice(22, 33), WRIST: slice(33, 44)}
COUNT = 44

#: In a hand's description: from the cell's centre to the grip, in units of REACH cells; and the way to the shoulder.
TO_GRIP, WAY = slice(0, 2), slice(2, 4)
REACH = 4
#: Logits of how far the hand is closed, and of the share of it that other arms hide.
CLOSED, COVERED = 4, 5
#: Logits that each figure shows in the hand.
HOLDS = slice(6, 11)
