# The synthetic sets of speech.py. Each line of `responses` is one recall period, drawn at random from
# the default pool. The voices take turns. The sentences are model-written, and a studied word takes
# the place of {}.

# Work on the rules with this set.
tuning:
  seed: 11
  voices:
    - af_heart
    - am_michael
    - bf_emma
    - bm_george
    - ljspeech
    - slt
    - john
    - kal16
  sentences:
    - I can't think of any more of them right now.
    - How much time do I have left on this one?
    - Sorry, my daughter is calling about the appointment.
    - Come in, we are nearly finished in here.
    - You're doing fine, just keep trying until the beep.
    - The nurse will bring your tablets after lunch.
    - Did I already say {}?
    - I am fairly sure that I said {} before.
    - Oh boy, this is harder than yesterday.
    - My memory has been terrible since the operation.
    - Could somebody turn that television down, please?
    - Excuse me, is Doctor Patel in this room?
    - There were two animals near the beginning, and I lost them both.
    - Something about food, it started with a letter near the end.
    - Good morning.
    - Almost done.
    - Wait, no, {} was on the last list, wasn't it?
    - I keep picturing the {} but nothing after it.
    - Take your time, there's no rush.
    - Hang on, my parking runs out at three.
  responses:
    - tripod lawyer mint beaver sticker cashew leg shamrock relic chandelier crib furniture
    - sultan jockey marmalade pedestrian ashtray spine baboon beacon path sweatshirt socket magnet
    - ferret sword starch coil salon bungalow ravioli pavilion pirate cousin cave friend
    - jaw heater cheetah graphite trolley restaurant infant pirate merchant book lawyer holly
    - road barrel grove coil thigh log cream jam trough lady sky lollipop
    - hearth plaster ball photograph captain turret planet face coil monument pebble glass
    - greenhouse bubble frame graphite ballerina asteroid antelope bridge emblem mower plywood bottle
    - cuckoo slipper puck sketch package coal starch clay deck motel lens raven
    - plank pineapple altar wrestler mall mower bunny jam boar chutney pocket trophy
    - mouth door snowman canary mole cereal boxer basement tundra bunny voter ketchup
    - comet risotto cushion mower bonnet cake greenhouse tattoo stroller barge shelf cream
    - peppermint guest cage inspector marina hall foil lollipop pond greenhouse plumber ravioli
    - asparagus cellar tail plate gazebo tripod asteroid fuel portrait ranger towel trough
    - seaweed buggy piranha statue hearth moth antelope stove bodyguard mule moose gulf
    - chemist flamingo dinner salt hamster web lagoon amplifier teenager planet sun treadmill
    - dog chimpanzee musician artist leg sugar jacket owl porch courtyard fin paw

# Its voices are all of Kokoro's other English ones that its makers grade C or better.
talk:
  seed: 20
  voices:
    - af_alloy
    - am_fenrir
    - af_aoede
    - bf_isabella
    - af_bella
    - am_puck
    - af_kore
    - bm_fable
    - af_nicole
    - af_nova
    - af_sarah
  sentences:
    - I know {} was one of them.
    - Have I given you {} yet?
    - The one that came right after {} is on the tip of my tongue.
    - Or was {} from the practice round?
    - I made up a little story about the {}.
    - Does it matter if I say {} twice?
    - It might have been {}, but I wouldn't bet on it.
    - Everything after {} is a blur.
    - My mind has gone completely blank.
    - Are we allowed to guess?
    - These headphones are pinching my left ear.
    - Is the microphone even picking me up?
    - I had them all a second ago.
    - That list went by much faster than the others.
    - I should have had more coffee this morning.
    - Who is making that racket in the corridor?
    - Hold on, I need to sneeze.
    - Mrs. Okafor, your husband is waiting downstairs.
    - We have this room booked until half past four.
    - Has anybody seen the charger for the laptop?
    - Just say them in whatever order they come to you.
    - About twenty seconds to go.
    - Do you want a glass of water before the next one?
    - Sorry, wrong door.
    - I'll come back later for your blood pressure.
    - The fire alarm is being tested at noon, so ignore it.
    - Nice work.
    - Keep going.
    - Oh, come on, brain.
    - Ridiculous.
    - Tough list.
    - My grandson would be brilliant at this.
    - I barely slept because of the new medication.
    - There was a fruit, and some kind of tool, I believe.
    - Can we take a short break after this?
    - It rhymed with something, which is no help at all.
    - Never mind.
    - Honestly, I stopped paying attention halfway through.
    - Tell Daniel I will ring him back in ten minutes.
    - Two more, surely.
  responses:
    - moat binder curtain willow taxi python trench peppermint milk truffle doughnut bundle
    - alligator sculptor lumber bungalow suede bandana curator eggplant penthouse snowman wicker puck
    - burger sword deli freighter cellar kettle warden tulip parka chocolate charcoal factory
    - greyhound hearth arrow brooch rope stripe pot bead wasp elbow fuel elf
    - megaphone tusk juice giraffe portrait sculptor canopy mouse bakery coconut shawl lake
    - tissue apricot crayfish shrub coast sherry canteen sparrow cave mural steward piano
    - boat glove fort chutney mermaid hair orange seafood seagull colt child fist
    - wolf gorge coal president panda cigar flute partridge flag acrobat salmon buzzer
    - chalk sailor ramp passenger shop caretaker aspirin cart pea orchid collie elephant
    - pelican flake actor walkway tripod slab puppet penthouse figurine mat hamster bathtub
    - silo cocktail puck typewriter hull ribbon robin sprinter runway surfboard fang periscope
    - dandelion metal spire possum burrito flea fountain sundae lake embroidery rabbit tree
    - pool relic visor diaper branch crowbar billboard leopard tangerine eucalyptus fern newt
    - megaphone hermit camp wedge table winch shop salami purse lighthouse thistle forklift
    - projector labyrinth cloud garbage bumblebee hawk turtle venison bay flask bodyguard cello
    - librarian chowder brother burger palm hog banjo camp dove barometer notebook jaw
    - cupboard pastry plumber nutmeg gecko floss cabbage casino chameleon scanner mask birch
    - yacht tank loft sapphire captain supper fresco biscuit cashier tricycle ballerina cabbage
    - stream casino suit lane manor apron ribbon monarch saloon emperor leather swamp
    - mustard hanger bobcat umbrella bronze quartz shrimp pastor tarp spatula genie rug
    - driftwood cannon bride groundhog hinge typewriter messenger string surfboard mustang broccoli staircase
    - manager chin wharf leek mallet boy puppy shirt lecturer globe poppy chisel
    - chalk boxer mutton crumb cardboard owl preacher fern pilgrim elk keg twig
    - marsh ambulance satin sphinx booth cork wig deck panel tray banana starfish
    - gallery tape ninja kerosene locust slab pebble lava doll guacamole butterfly corridor
    - haddock piston gazelle trolley toga factory truck wrapper cucumber grandson putty embassy
    - orchard jellyfish camel twig courthouse chain hospital lung souvenir foil bed groundhog
    - fuel raspberry shirt butter fountain parcel suede welder steamboat lemon sneaker farmhouse
    - cuckoo mallet microscope scooter clubhouse swimsuit dinghy candy helicopter closet cod berry
    - bush cappuccino aircraft elk goblin jacket sea baton razor entrance cliff salmon
    - cashier glider pouch rug bamboo wing fence satellite priest armadillo kayak paw
    - wheel beard mint sherry teenager crater plastic airport bib albatross blueberry windshield
    - bed slope goldfish trap baguette attic pastor spotlight ambassador pine antelope flamingo
    - empress battery engine ivory lilac glass farm mink hoof climber atom nurse
    - broccoli pretzel fjord bulldog bungalow locust leaf windshield football caravan stomach hallway
    - cove trough snail farmhouse rain lasagna branch mackerel auditorium rosemary lotus suitcase
    - cove cot panda florist saloon bazaar penguin sea arrow teapot pilgrim pigeon
    - hedge crowbar spool elbow rosemary notebook tin document cloud lollipop cashier hat
    - maid wig garbage forest dandelion catfish plant oasis senator buggy button toolbox
    - lasso newt gourd frost gopher lens motor moat pancake diner sausage hippo
    - diamond diagram uniform spade racetrack knife casino corn husk ramp lollipop lion
    - chair wood medic spine boomerang pasta trinket margarine toffee bracelet lard trout
    - submarine porcelain ketchup cord toothbrush microwave keg doctor hair cashier magnet sailor
    - salmon porridge bunker caviar chipmunk rose cot pastor fennel ankle tornado glove
    - bridle porcelain scarecrow butterfly espresso ostrich pork taxi copper toy gum maid
    - linen hammer crumb eucalyptus toffee paddle vehicle beer tent propeller waist dust
    - sash locket knife window wardrobe halibut log juror lobby costume desk beef
    - lapel marina pianist mulberry palm tissue cattle umpire mustard pulpit throne tarantula
    - topaz blimp opal detergent uncle wren lane boutique oyster pot tail daisy
    - wick slab kayak lawyer tundra saffron shrine sleeve fridge fjord corn glove
    - pavement silverware wallet serpent cypress kettle basket tongue accountant hotel alligator locket
    - turbine soprano friar yeast peppermint stove lighthouse juice dinner mustard wing spaceship
    - alley crowbar hammer gate jester bush lipstick target lens mosaic sidewalk nephew
    - oak cave slush aircraft magnolia trailer pigeon journalist inn accountant guest niece
