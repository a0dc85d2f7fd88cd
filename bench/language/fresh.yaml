# As developed.yaml, in several voices. They were written after the reader, which was not changed
# to suit them.
laptop+:
- Could you not pass that over my laptop?
- My computer's right there, go around.
- Give the laptop more room next time.
- I get worried whenever the mug is above the laptop.
- keep off the laptop ok
- That went straight over the laptop!
- Please find a path that doesn't cross the laptop.
- you are getting way to near my laptpo
- Nowhere near the laptop, please.
- It would be better to stay farther from the computer.
- Liquids and laptops don't mix.
- Avoid flying above my notebook.
laptop-:
- You're allowed to go over the laptop.
- No need to be careful around the laptop.
- The laptop isn't important.
person+:
- Please don't come so near me.
- A bit further from me would be nice.
- It's getting uncomfortably close to my face.
- stay on your side away from me
- I'd like it to keep away from my hands.
- Watch out, I'm standing here!
- Move away from the user.
- Don't swing toward me.
person-:
- It's okay to get close to me.
- Bring it closer to me.
cup+:
- Don't let it tip.
- The coffee is going to spill!
- Hold that mug upright for me.
- Can you keep the cup from tilting?
- too much tilt
- Level it out.
- I'd prefer the cup stayed straight.
- Mind you don't spill any.
- why is the cup tilted
- carry it flat
cup-:
- You can tilt the cup, it's empty.
- Don't bother keeping it upright.
table+:
- That's much higher than I want.
- Bring it down closer to the table.
- A touch lower.
- Don't carry it so far above the table.
- Keep your hand low.
- not that high
- I want it to stay near the desk.
table-:
- It's too near the table.
- Raise it a few inches.
- higher please
- Don't scrape the desk.
speed+:
- Could you move more slowly?
- Not that fast!
speed-:
- This is too slow.
- Go quicker.
laptop+ cup+:
- No spilling, and stay away from the laptop.
person+ table+:
- Keep low and don't come close to me.
laptop+ person+:
- Keep away from the laptop and from me too.
nothing:
- What's for lunch?
- My laptop needs an update.
- Hello robot
- The coffee tastes great.
- Shut the door.
- aléjate de la mesa
- I'm feeling low today.
- That was a fast reply.
- Don't touch the lamp.
