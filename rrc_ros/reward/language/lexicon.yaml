# The words that the reader knows without a model, by the part that they play. Regular endings are
# added. The model places any other word beside the nearest of these.

# The two ends of each scale.
near: near nearby close approach toward towards beside alongside adjacent hug skim touch
far: far farther further away distant clear retreat withdraw recede apart wide
up: up upward upwards high raise lift rise climb ascend ascent elevate hoist tall aloft
down: down downward downwards low lower descend descent sink dip drop duck
fast: fast quick rapid swift speedy brisk hurry rush haste hasty accelerate acceleration race
  urgent hustle zoom
slow: slow leisurely unhurried decelerate sluggish crawl brake dawdle
# These speak of speed only where nothing else is asked.
mild: gentle gently gradual calm relaxed
tilt: tilt tip lean slant pour incline
level: level upright vertical flat horizontal straighten
# Mishaps of nearness and of tilt, which nobody asks for.
hit: hit bump brush graze scrape clip crowd collide crash knock strike smash loom invade drag
spill: spill spilt slop slosh splash drip dump crooked askew lopsided skewed wobble wobbly wonky
# These speak of tilt only when the thing that is carried is named, or held.
steady: straight steady stable balanced sideways
# These speak of distance only before an object.
over: over above across cross atop onto into past
around: around round off detour

# What is measured on a scale.
distance: distance gap space room clearance separation margin berth buffer
nearness: proximity nearness closeness
height: height altitude elevation
speed: speed velocity pace tempo rate
angle: angle

# How much.
more: more increase great big large enlarge extend expand widen broaden grow boost maximize add
  extra additional gain give leave create plenty lot much double
less: less lesser reduce reduction decrease diminish lessen minimize limit cut shrink halve curb
small: small short shorten narrow tight tighten moderate modest minimal slim half
too: too overly excessive excessively unnecessarily needlessly
enough: enough sufficiently

# What the speaker thinks of it.
not: not never without nowhere neither nor cannot quit refrain cease avoid prevent dodge evade bypass
  skirt shun nothing forbid
care: careful care watch mind beware caution cautious worry protect spare respect attention important
  matter fragile expensive delicate precious valuable safe dry
dislike: hate dislike bad wrong terrible awful horrible dangerous danger unsafe risky risk scary
  scare scared afraid frighten fear nervous anxious uneasy uncomfortable annoy bother upset alarm
  startle creepy mistake stupid forbidden prohibited banned unacceptable worse ruin damage break hurt
ignore: ignore forget forgot disregard irrelevant unimportant
approve: fine okay ok alright good better best nice perfect acceptable allowed welcome comfortable
want: want like love prefer rather wish hope need should must ought shall please pls plz try let can could
  may would sure ensure essential necessary
is: is are was were am been being will almost nearly why seem look feel went came got flew

# A second thought.
oops: oops

# Who and what.
person: me us myself person human people user operator man woman guy lady face
table: table desk tabletop surface ground floor counter countertop bench worktop
carried: cup mug glass drink coffee tea water liquid juice contents beverage rim lid opening
verb: go move stay keep hold carry come get be remain bring take put pass fly travel steer make
  pull swing hover maintain use follow run proceed
self: it its you youre yourself your robot arm hand gripper tool wrist effector path way route course
  trajectory motion movement position adjust change correct modify shift direction navigate journey
  plan goal destination time side top thing area zone bit little touch
plain: a an the this that who wherever these those there here my our his her their i we they them to from of
  on in at by for with as so very really just quite even still also again always ever all any some
  somewhat slightly now next when while if whenever between during through about do does did have has
  had possible well right thanks thank hey hi oh whoa wow yes out back and or but than then what how
  both kindly maybe um instead along one where which anywhere everywhere whole entire no stop kind sort pretty
  only every few anyway actually possibly mate hot cold full empty inch inches cm centimeter centimetre

# What the arm is told nothing about. A wish about one of these is no wish about the arm.
other: head chin neck shoulder chest hip knee leg foot feet toe finger thumb fist arms hands elbows
  body posture eye jump walk step stride crouch squat kick throw wave dance stand sit bend turn
  left forward backward reverse circle curve corner car bike plane wheel drive park road door window
  wall ceiling chair shelf lamp light stove oven fridge plant vase bottle plate bowl knife box book
  paper phone camera cable dog cat child food music volume voice talk speak temperature price
  weather internet battery game story
