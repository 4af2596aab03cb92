#pragma once

// What the generated newsroom's sentences are made of. Each list is phrases between bars.

#include <array>
#include <string_view>

namespace slant::quotes::phrases {

struct Topic {
  std::string_view name;
  std::string_view people;
  std::string_view things;
};

inline constexpr std::array<Topic, 8> topics{{
    {"the climate", "our scientists|coastal towns|the turbine makers|park rangers|young engineers|the big polluters",
     "clean rivers|solar power|the ancient forests|flood defences|wind farms|the wetlands|air quality|electric buses"},
    {"health care", "our nurses|family doctors|the insurers|hospital boards|local pharmacists|the drug makers",
     "rural clinics|affordable medicine|cancer screening|the emergency wards|mental health services|vaccine research|"
     "home nursing|patient records"},
    {"education", "our teachers|school boards|the universities|head librarians|college tutors|parent councils",
     "early reading|student grants|science classrooms|the apprenticeships|school meals|evening courses|music lessons|"
     "public libraries"},
    {"transport", "our builders|the railway companies|city planners|port authorities|bus drivers|the airlines",
     "ageing bridges|fast trains|the county roads|freight tunnels|regional airports|cycle lanes|the ferry routes|"
     "subway stations"},
    {"farming", "our farmers|cattle ranchers|the grain traders|dairy cooperatives|fruit growers|fishing crews",
     "the wheat harvest|crop insurance|irrigation canals|village markets|the orchards|seed banks|grazing land|"
     "food exports"},
    {"trade", "our manufacturers|small exporters|the shipping firms|customs officers|steel workers|foreign investors",
     "fair tariffs|factory jobs|the supply chains|patent rights|overseas contracts|the shipyards|textile mills|"
     "open competition"},
    {"taxes", "our accountants|the large banks|budget committees|shop owners|treasury officials|the auditors",
     "a balanced budget|the tax code|pension savings|lower deficits|payroll relief|the national credit|honest "
     "bookkeeping|business loans"},
    {"defence", "our soldiers|the generals|border patrols|navy pilots|allied governments|intelligence agencies",
     "military readiness|the coastal fleet|radar stations|veterans' housing|missile shields|the training camps|"
     "secure frontiers|army reserves"},
}};

inline constexpr std::string_view
    openers =
        "Let me be clear:|As I have said before,|The truth is that|Make no mistake:|Everybody here knows that|"
        "I came here to say that|History will record that|We should remember that|Whatever you may hear,|"
        "It is plain to me that|Here is the point:|I can tell you tonight that",
    hopeful =
        "will strengthen|will rebuild|can improve|will protect|are ready to expand|will champion|can transform|"
        "are going to renew",
    hopeful_negated = "will not abandon|won't neglect|are not going to weaken|will not give up on",
    gloomy =
        "have neglected|have damaged|keep undermining|have squandered|are wrecking|have endangered|keep ignoring|"
        "have gutted",
    gloomy_negated = "did not protect|haven't delivered|do not care about|could not save",
    places =
        "in every province|across the northern plains|along the southern coast|in our poorest districts|from the "
        "mountains to the sea|in the capital|throughout the river valleys|in towns like this one|on the outer "
        "islands|in the growing suburbs|around the great lakes|in forgotten neighbourhoods|near the eastern "
        "border|all over the highlands",
    times =
        "this winter|year after year|during this decade|in hard times|through the spring|month by month|at this "
        "very moment|in a changing world|since the election|while others watch|despite the recession|under the "
        "new law",
    glad_endings =
        "and I am proud of that|which is wonderful news|and our children will thank them|so the future looks "
        "bright|and that gives me great hope|which deserves our praise|and everyone will benefit|so we "
        "have much to celebrate",
    grim_endings =
        "and that is a disgrace|which makes me angry|and families are suffering for it|so the outlook is "
        "bleak|and it is a painful failure|which should alarm us all|and the cost has been terrible|so "
        "people have lost faith",
    attributions =
        "the President said|the President told the audience|the President added|the President argued|the "
        "President insisted|the President declared",
    observers =
        "Analysts|Several lawmakers|Campaign groups|Opposition leaders|Two former ministers|Union delegates|"
        "Local mayors|Senior aides|Independent economists|Some voters|Industry lobbyists|Regional governors",
    reactions =
        "questioned|welcomed|played down|asked for details of|promised to study|were divided over|cautiously "
        "backed|criticised|had long expected|seemed surprised by|offered amendments to|demanded a vote on",
    subjects =
        "the proposal on|the timetable for|the spending on|a recent audit of|the draft rules for|an inquiry "
        "into|the forecast for|last session's compromise on|a pilot scheme for|the debate about",
    occasions =
        "at a briefing on Monday|in a written statement|after a closed meeting|during a radio interview|before "
        "the committee adjourned|at a rally downtown|in a letter to colleagues|ahead of next week's hearing|"
        "outside the chamber|late on Thursday|over a working lunch|as the session ended",
    decoy_starts =
        "Frankly nobody has shown us|My constituents keep asking about|We would love to see|Somebody ought "
        "to publish|Reporters should look harder at|Our members remain puzzled by",
    decoy_ends =
        "the arithmetic behind these promises|a single page of evidence|what happens once funding stops|those "
        "missing appendix tables|who signed off on the estimate|how any of it gets enforced",
    fillers = "really|now|also|still|simply";

}  // namespace slant::quotes::phrases
