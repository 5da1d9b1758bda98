"""What the spotter takes and what its outputs mean. The recipe that trains it shares this."""

#: It sees a square window around the figures, at about this scale, so many ticks a second.
SIDE, PX_PER_MM, RATE = 320, 0.48, 15
#: It is trained on clips of so many ticks, which may end at any moment.
LENGTH = 64

#: It has a token for each of the five figures, in their usual order, and then one for the flipped card.
TOKENS, FLIP = 6, 5
#: A token's logits: that its event (a grip or a flip) is near this tick; the event's rate at this very tick; that the
#: figure is in a hand; that it moves without one; that two hands tug at it; and that the grip is only tidying up.
NEAR, WHEN, HELD, KNOCKED, TUG, TIDYING = range(6)
#: The logits of the gripping player's seat follow, as bearings clockwise from the top of the picture.
BEARINGS = 24
SEAT = slice(6, 6 + BEARINGS)
#: An event is near a tick within the first of these many ticks. Up to the second, training accepts either answer.
NEAR_TICKS, ASIDE_TICKS = 4, 12

#: The classes of its segmentation, which has a cell for each 8 x 8 pixels. The five figures come first.
FACE, BACK, HAND, ARM = range(5, 9)
CLASSES, CELLS = 9, SIDE // 8
