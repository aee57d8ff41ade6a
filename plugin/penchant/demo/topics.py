"""What Mara's mail is about. All of it is invented."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Topic:
    senders: str
    subjects: str
    sentences: str
    answers: str
    """Each of the four is a list, divided by bars."""
    shares: tuple[int, int, int]
    """Of her mail long ago, some months ago and lately: she is turning from cores to radar."""
    reply_rate: float

    def mentions(self, term: str) -> bool:
        return term.removesuffix("s") in f"{self.subjects} {self.sentences} {self.answers}".lower()


RADAR = Topic(
    "Jonas Aalto|Priya Raman|Mateo Quispe",
    """Radar survey of the eastern transect|Odd bed reflection near the grounding line
    |Antenna spacing for the next radar survey|Subglacial lake in the new radargrams?
    |Internal layers fade below 900 m|Ice thickness grid, second version
    |Crossover errors in the thickness picks|Radar attenuation over the ridge|Flight lines, revised
    |Basal meltwater under the outlet glacier|A bright reflector at kilometre 41
    |Calibrating the radar at the core site|Radargrams from Tuesday's flight
    |Grounding line picks to check|Clutter from the valley walls|Figures for the radar paper
    |Picks along the southern line|Echo-free zone near the divide|Radar processing, a faster filter
    |Reviewer two on our attenuation rates|Spare antenna for the field season|Bed map of the trough
    |Migration smears the steep layers|A second lake upstream?|Phase-sensitive radar on loan
    |Fuel for two more survey flights|Folded layers by the shear margin|Wet bed or smooth bed?""",
    """The bed reflection brightens where we expect basal meltwater.
    |I picked the internal layers along the whole transect.
    |Radar attenuation looks too high for ice this cold.
    |Ice thickness differs by forty metres between the two radargrams.
    |A subglacial lake would explain the flat reflector.
    |The antenna rang badly close to the grounding line.
    |Could you check the bed picks before I grid them?
    |The second flight repeats the transect at a lower altitude.
    |After migration the trough is narrower and deeper than on the old map.
    |The echo stays strong for six kilometres and then vanishes.
    |Crevasses scatter most of the radar energy along the margin.
    |All radargrams from the survey are now on the shared drive.""",
    """Correct for radar attenuation first, and see whether the bed reflection still stands out.
    |That looks like basal meltwater to me, since the reflector is so flat.
    |I would trust the internal layers down to about nine hundred metres.
    |Fly the transect again before we call it a subglacial lake.
    |My ice thickness picks agree with yours except at the grounding line.
    |Send me the radargrams and I will go through the bed picks.
    |Wider antenna spacing should get rid of that ringing.
    |The radar survey needs one more crossing line to tie the grid together.
    |A warm bed would explain both the bright echo and the dipping layers.
    |Try a narrower filter, as the clutter comes from the valley walls.
    |I can calibrate the radar against the borehole temperatures.
    |Put the bed reflection and the ice thickness in one figure.""",
    shares=(0, 1, 5),
    reply_rate=0.9,
)
CORES = Topic(
    "Tomasz Brandt|Aiko Sato|Ingrid Voss",
    """Isotope record from the summit ice core|Melt layers in the firn core
    |Dating the deepest core section|Volcanic ash at 212 m|Firn density profile
    |Brittle ice in the lower core|Sulphate results are back|Cutting plan for the coastal core
    |Annual layers get thin below 180 m|Snow accumulation, two estimates|A gap in the isotope series
    |Which eruption is this peak?|Firn core logs from the traverse|Age scale, new draft
    |Core boxes have cleared customs|Dust spike in the glacial section|Drill cutters are worn
    |Firn temperatures from the borehole|Tephra under the microscope|Methane ties to the north
    |Core breaks between 90 and 95 m|Sea salt in the winter layers|A shallow core at the saddle
    |Isotope standards have drifted|Bubbles close off at 68 m|Who gets the archive half of the core?
    |Line scans of the coastal core|Replicate core, first results""",
    """The isotope record shows a sharp warming at that depth.
    |Melt layers in the firn make annual layer counting hard.
    |Sulphate peaks tie the ice core to two known eruptions.
    |Firn density rises faster than the compaction model predicts.
    |Snow accumulation has doubled since the oldest section formed.
    |Two of us counted the layers, and we differ by eleven years.
    |The samples reach the cold room on Thursday.
    |Dust and sea salt both peak in the winter layers.
    |The ice core came up in one piece below the brittle zone.
    |Volcanic ash from that section matches the coastal core.
    |We lost twenty centimetres of firn core at the break.""",
    """Use the sulphate peaks to anchor the annual layer counting.
    |The isotope record needs another standard run before I believe that warming.
    |Melt layers will bias the firn density, so log each one.
    |Please keep half of the ice core for the archive.
    |If the volcanic ash matches, the age scale moves by a decade.
    |Snow accumulation from the firn core agrees with the stake farm.
    |I counted that core section twice and got the same years.
    |Cut the isotope samples finer where the annual layers get thin.
    |Let the brittle ice relax in the cold room until spring.
    |The compaction model fails wherever water refreezes in the firn.
    |Sulphate alone cannot tell those two eruptions apart.
    |I will bring the ice core logs and the draft age scale.""",
    shares=(6, 5, 1),
    reply_rate=0.75,
)
MANAGEMENT = Topic(
    "Helen Okafor|Grants Office",
    """Budget forecast for the spring|Mentoring scheme: new round|Grant reporting deadline
    |Agenda for the strategy workshop|Recruitment: two open posts|Outreach day, call for helpers
    |Travel budget left this year|Minutes of the team leaders' meeting""",
    """Each team leader should confirm the budget forecast.
    |Grant reporting moves to a new template this year.
    |We need two more mentors for early-career staff.
    |The strategy workshop will cover recruitment and outreach.""",
    """My figures will be with you on Friday.|I can take on one more student.
    |Nothing has changed for our team.|The afternoon would suit me better.""",
    shares=(3, 3, 3),
    reply_rate=0.15,
)
COMPUTING = Topic(
    "Computing Centre",
    """Core hours: new core quota|Core switch maintenance|Memory per core on the new nodes
    |Password rules are changing|Printer queue moved|Core dumps fill the scratch disk
    |Single-core jobs get their own queue|Core network outage on Sunday|Laptop updates tonight""",
    """Jobs that ask for more than one core per task wait longer.
    |Each core now comes with four gigabytes of memory.
    |The login nodes will restart during the night.
    |Scratch storage is cleared after thirty days.
    |Restart your laptop once the update has installed.""",
    "Thanks for the warning.|Could that wait until Monday?|Mine has restarted already.",
    shares=(6, 6, 6),
    reply_rate=0.02,
)
CAMPUS = Topic(
    "Campus News|Staff Club|Facilities",
    """Core strength class at noon|Our core values, in brief|Car park closed|Canteen menu
    |Choir seeks tenors|Lost: a green umbrella|Fire drill next week|Core opening hours
    |Book swap in the lobby|Lift out of order|Winter party tickets|Blood donation bus""",
    """Sign up at the front desk, as places are limited.
    |Bring comfortable shoes and a bottle of water.
    |Bicycles left by the entrance will be removed.
    |Soup and a vegetarian dish are served every day.
    |Everyone is welcome, whatever their experience.""",
    "Count me in.|Sorry, I am away that week.|Thanks for letting me know.",
    shares=(8, 8, 8),
    reply_rate=0.02,
)
SKIING = Topic(
    "Elin Berg|Oskar Lindqvist",
    """Ski touring on Saturday?|The cabin is free in March|Which wax for wet snow?|New ski boots
    |Sourdough starter for you|Entries for the ski marathon|Photos from the ski tour
    |Avalanche course, two places|Night skiing by the lake|Rye loaf, third attempt""",
    """The ski trail is groomed all the way to the cabin.
    |I will bring cinnamon buns if you bring the sourdough.
    |We could take the early train and ski back over the pass.
    |The sauna should be warm by the time we arrive.""",
    """Ski touring sounds perfect after this week.|I will wax the skis and bake a rye loaf.
    |The cabin and a sauna are all that I ask.|My sourdough has survived the field season.
    |Sign me up for the ski marathon too.|The long ski trail over the pass is best.""",
    shares=(1, 1, 1),
    reply_rate=0.7,
)
TOPICS = (RADAR, CORES, MANAGEMENT, COMPUTING, CAMPUS, SKIING)
