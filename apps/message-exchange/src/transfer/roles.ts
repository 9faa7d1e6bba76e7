/** The resources in role names, such as `<system>_@b2bmessagein_#write`. */
export const INCOMING = 'b2bmessagein';
export const OUTGOING = 'b2bmessageout';
