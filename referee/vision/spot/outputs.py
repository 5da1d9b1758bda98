"""The spotter's input and the layout of its outputs, shared with its training recipe."""

#: The input is a square window around the figures, at about this scale. A tick is one of its RATE images a second.
SIDE, PX_PER_MM, RATE = 320, 0.48, 15
#: It is trained on clips of this many ticks, which may end at any moment.
LENGTH = 64

#: There is a token for each of the five figures, in their usual order, and then one for the flipped card.
TOKENS, FLIP = 6, 5
#: A token's logits: that its event (a grip or a flip) is near this tick; the event's rate at this very tick; that the
#: figure is in a hand; that it moves without one; that two hands tug at it; and that the grip is only tidying up.
NEAR, WHEN, HELD, KNOCKED, TUG, TIDYING = range(6)
#: The logits of the gripping player's seat follow, as bearings clockwise from the top of the image.
BEARINGS = 24
SEAT = slice(6, 6 + BEARINGS)
#: Ticks within NEAR_TICKS of an event are positives. The loss ignores the others up to IGNORED_TICKS.
NEAR_TICKS, IGNORED_TICKS = 4, 12

#: The classes of the segmentation, which has a cell for each 8 x 8 pixels. The five figures come first.
FACE, BACK, HAND, ARM = range(5, 9)
CLASSES, CELLS = 9, SIDE // 8
