"""The layout of the detector's output maps, shared with its training recipe."""

#: The maps have one cell for each STRIDE x STRIDE pixels, and an input's sides must be multiples of MULTIPLE.
STRIDE, MULTIPLE = 8, 32
#: The nominal input scale, at which a card is 32 px wide. Training covers about 0.6 to 2.1 times this.
PX_PER_MM = 0.56
CELLS_PER_MM = PX_PER_MM / STRIDE

#: Heat maps, as logits that an object is centred in the cell: the five figures in order, then these four.
FACE, BACK, HAND, WRIST = 5, 6, 7, 8
HEAT = slice(0, 9)
#: From the cell's centre to the figure's or card's centre, in cells.
CENTRE_OFFSET = slice(9, 11)
#: The log of the local scale over PX_PER_MM.
SCALE = 11
#: A card's half length and half width: the log of its size in cells, and the cosine and sine of twice its angle.
LONG_AXIS, SHORT_AXIS = slice(12, 15), slice(15, 18)
#: Logits that the figure or card is in a hand, and that the cell shows a hand, an arm or a sleeve.
HELD, ARM = 18, 19
#: The unit vector along the table from the fingers to the shoulder, given all over an arm and what it holds.
TO_SHOULDER = slice(20, 22)
#: A hand's attributes are given at its grip point, between the fingertips, and again at its wrist, which still shows
#: when the hand is under another.
HAND_ATTRIBUTES = {HAND: slice(22, 33), WRIST: slice(33, 44)}
COUNT = 44

#: Within those: the offset to the grip point, in units of GRIP_OFFSET_CELLS, and the direction of the shoulder.
TO_GRIP, DIRECTION = slice(0, 2), slice(2, 4)
GRIP_OFFSET_CELLS = 4
#: Logits of how far the hand is closed, of the fraction that other arms hide, and that it holds each figure.
CLOSED, COVERED, HOLDS = 4, 5, slice(6, 11)
