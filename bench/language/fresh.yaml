# As developed.yaml, in several voices. They were written after the reader, which was not changed
# to suit them.
laptop+:
- Hey, not across my computer!
- That laptop cost a fortune, keep well clear.
- I'd be happier if the cup never went over the laptop.
- swing wide of the laptop
- Would you mind avoiding my laptop?
- your going over my lapto
- You came really close to the laptop just now.
- Please route around the computer rather than over it.
- don't get coffee on the laptop
- The laptop is a no-go zone.
- Put some distance between the cup and the laptop.
- yikes the laptop
- It shouldn't be anywhere above the laptop.
- stay out of the way of the laptop
laptop-:
- Passing over the laptop doesn't bother me.
- Forget about the computer.
- You're giving the laptop too much room.
- it's alright to pass near the laptop
person+:
- That's a bit close to me, don't you think?
- Can you keep it further from where I'm sitting?
- I don't like it so near me.
- Keep your distance.
- please dont bump into me
- You nearly clipped my arm.
- Stay well away from the person.
- not in my face please
- I want more space between me and the robot.
person-:
- You may pass closer to me.
- Come toward me a bit.
- No need to stay so far from me.
cup+:
- Hold my tea level, please.
- It's about to spill.
- The mug is leaning way too much.
- dont tilt
- Keep the contents from spilling.
- Could you stop tipping the glass?
- cup upright pls
- I don't want a single drop spilled.
- Watch the coffee!
- The cup ought to stay vertical.
- you tipped it again
cup-:
- A little tilt is okay.
- I don't care if it spills.
table+:
- Closer to the desk, please.
- It's flying much too high for my taste.
- Go lower.
- Don't hold it up in the air like that.
- Can it travel nearer the table?
- keep it down
- I prefer it low.
- less height
table-:
- Not so low!
- Lift the mug a little.
- Leave more room above the table.
- It needs to be higher.
- Careful, you'll hit the desk.
speed+:
- Whoa, slow it down.
- There's no hurry.
- That's way too quick.
speed-:
- Pick up the pace.
- Can you go any faster?
laptop+ person+:
- Stay clear of both me and the laptop.
cup+ table+:
- Low and level, please.
- keep it close to the table and don't spill
laptop+ table-:
- Go higher and stay away from the computer.
nothing:
- Where did I leave my keys?
- Nice weather today.
- Play some music.
- This table is ugly.
- The laptop is charging.
- I drank too much coffee.
- halt die Tasse gerade
- per favore più in basso
- asdf qwer zxcv
- Keep away from the cat.
- Perfect, just like that.
- The stock market went down.
