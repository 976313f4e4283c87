"""The columns of a pose: one vector that places the whole right arm.

Angles are in radians and lengths in metres. The hand's own axes are x towards the little finger,
y along the fingers and z out of the back of the hand, from the wrist. With the palm facing the
camera they are the camera's: x left, y up, z away.
"""

INDEX, MIDDLE, RING, LITTLE = range(4)

FINGERS = slice(0, 16)
"""For each finger: spread towards the little finger, then flexion of its three joints."""
THUMB = slice(16, 19)
"""Where the thumb's tip is headed, in the hand's axes."""
TURN = slice(19, 22)
"""Palm towards the body's midline, fingers towards the camera, fingers towards the midline."""
WRIST = slice(22, 25)
"""The wrist's offset from its usual place, in the camera's axes."""
ELBOW = 25
"""How far the elbow is swung outwards."""
POSE_SIZE = 26

# The parts that keep their own time: the four fingers, the thumb and the arm.
PARTS = 6
ARM = 5
PART_OF_COLUMN = [0] * 4 + [1] * 4 + [2] * 4 + [3] * 4 + [4] * 3 + [ARM] * 7
