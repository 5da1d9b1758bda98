"""What each output map of the finder network means. The recipe that fits the network shares this."""

#: The maps have one cell for each STRIDE x STRIDE pixels, and a picture's sides must be multiples of MULTIPLE.
STRIDE, MULTIPLE = 8, 32
#: The scale that the network knows best: a card is 32 px wide. It is fitted from about 0.6 to 2.1 times this.
PX_PER_MM = 0.56

#: Logits that a thing is centred in the cell: the five figures in their usual order, then these.
FACE, BACK, HAND = 5, 6, 7
HEAT = slice(0, 8)
#: From the cell's centre to the figure's or card's centre, and to the hand's grip, in cells.
THING_OFFSET, HAND_OFFSET = slice(8, 10), slice(10, 12)
#: The log of the local scale over PX_PER_MM.
SCALE = 12
#: A card's half length and half width: the log of its cells, and the cosine and sine of twice its angle.
LONG_AXIS, SHORT_AXIS = slice(13, 16), slice(16, 19)
#: Logits that the figure or card is in a hand, and that the cell shows a hand, an arm or a sleeve.
HELD, ARM = 19, 20
#: The unit vector along the table from the grip to the shoulder, given all over an arm and what it holds.
TO_SHOULDER = slice(21, 23)
#: Logits, at a hand's grip, that each figure shows in that hand.
HOLDS = slice(23, 28)
COUNT = 28
